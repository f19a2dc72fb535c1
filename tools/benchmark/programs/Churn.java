// Records allocations from 4,096 stacks for a recording of about the given size:
//   java -XX:-UseTLAB -XX:+UseG1GC Churn.java OUTPUT BYTES
// Without thread-local buffers, every allocation is an event.

import java.nio.file.Path;
import java.time.Duration;
import jdk.jfr.Recording;

public class Churn {
  static final int BYTES_PER_EVENT = 17;
  static volatile Object kept;

  static void left(int turns) {
    step(turns);
  }

  static void right(int turns) {
    step(turns);
  }

  static void step(int turns) {
    if (turns == 1) kept = new int[4];
    else if (turns % 2 == 0) left(turns / 2);
    else right(turns / 2);
  }

  public static void main(String[] arguments) throws Exception {
    try (Recording recording = new Recording()) {
      recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(10));
      recording.enable("jdk.ObjectAllocationOutsideTLAB").withStackTrace();
      recording.start();
      long events = Long.parseLong(arguments[1]) / BYTES_PER_EVENT;
      for (long i = 0; i < events; i++) step(4096 + (int) (i * 1237 % 4096));
      recording.stop();
      recording.dump(Path.of(arguments[0]));
    }
  }
}
