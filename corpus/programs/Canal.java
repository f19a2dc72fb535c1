// The program behind the corpus's Java thread dumps. Two of its threads deadlock. With an argument,
// it prints its threads as ThreadMXBean describes them, and exits.

import java.lang.management.ManagementFactory;

public class Canal {
  static final Object upper = new Object();
  static final Object lower = new Object();

  static void moor(long milliseconds) {
    try {
      Thread.sleep(milliseconds);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  static void pass(Object first, Object second) {
    synchronized (first) {
      moor(100);
      synchronized (second) {
        moor(1);
      }
    }
  }

  static void drift(int bends) {
    if (bends == 0) moor(60000);
    else drift(bends - 1);
  }

  public static void main(String[] arguments) {
    new Thread(() -> pass(upper, lower), "barge \"Ida\" #1").start();
    new Thread(() -> pass(lower, upper), "barge-2").start();
    new Thread(() -> drift(10), "raft").start();
    moor(arguments.length > 0 ? 500 : 60000);
    for (Object thread : ManagementFactory.getThreadMXBean().dumpAllThreads(true, true))
      System.out.print(thread);
    System.exit(0);
  }
}
