/** Parks two virtual threads, for jcmd Thread.dump_to_file. */
public class Doze {
  static void doze() {
    try {
      Thread.sleep(20_000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  public static void main(String[] arguments) {
    for (int i = 0; i < 2; ++i) Thread.ofVirtual().name("keeper").start(Doze::doze);
    doze();
  }
}
