// Records itself with the Flight Recorder: java Harbour.java OUTPUT MILLISECONDS [EVENT...]
// Only the named events are on, since many others describe the machine.

import java.nio.file.Paths;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;

public class Harbour {
  static final Object crane = new Object();
  static volatile Object cargo;
  static volatile long sum;

  static void haul(int steps) {
    long value = sum;
    for (long i = 0; i < steps; i++) value = value * 31 + i % 7;
    sum = value;
  }

  // Deeper than the 64 frames that a recording keeps.
  static void dive(int depth) {
    if (depth > 0) dive(depth - 1);
    else haul(200_000);
  }

  static void load() {
    for (int i = 0; i < 20; i++) cargo = new long[4096];
  }

  static void work(long until) {
    while (System.nanoTime() < until) {
      synchronized (crane) {
        haul(400_000);
      }
      dive(70);
      load();
      LockSupport.parkNanos(100_000);
    }
  }

  public static void main(String[] arguments) throws Exception {
    long duration = Long.parseLong(arguments[1]) * 1_000_000;
    try (Recording recording = new Recording()) {
      for (int i = 2; i < arguments.length; i++)
        recording.enable(arguments[i]).withStackTrace().withPeriod(Duration.ofMillis(10))
            .with("throttle", arguments[i].contains("CPUTime") ? "10ms" : "100/s");
      recording.start();
      long until = System.nanoTime() + duration;
      Thread docker = new Thread(() -> work(until), "docker-\u00e9");
      docker.start();
      work(until - duration / 2);
      // The start of another recording ends the first chunk.
      try (Recording other = new Recording()) {
        other.start();
        work(until);
        docker.join();
        recording.stop();
      }
      recording.dump(Paths.get(arguments[0]));
    }
  }
}
