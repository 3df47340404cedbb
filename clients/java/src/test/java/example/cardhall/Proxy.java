package example.cardhall;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Another address for the server, which to a client is a server on the same database. */
final class Proxy implements AutoCloseable {
  final String address;
  volatile boolean frozen;
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
  private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();

  interface Work {
    void run() throws IOException;
  }

  Proxy(String target) throws IOException {
    address = "127.0.0.1:" + listener.getLocalPort();
    String[] parts = target.split(":");
    inBackground(
        () -> {
          while (true) {
            Socket client = listener.accept();
            Socket server = new Socket(parts[0], Integer.parseInt(parts[1]));
            sockets.add(client);
            sockets.add(server);
            inBackground(() -> forward(client, server));
            inBackground(() -> forward(server, client));
          }
        });
  }

  private void forward(Socket source, Socket sink) throws IOException {
    sink.setTcpNoDelay(true);
    InputStream input = source.getInputStream();
    byte[] chunk = new byte[1 << 16];
    for (int size = input.read(chunk); size >= 0; size = input.read(chunk)) {
      if (!frozen) {
        sink.getOutputStream().write(chunk, 0, size);
      }
    }
  }

  @Override
  public void close() {
    untilClosed(listener::close);
    sockets.forEach(socket -> untilClosed(socket::close));
  }

  private static void inBackground(Work work) {
    Servers.daemon(() -> untilClosed(work)).start();
  }

  private static void untilClosed(Work work) {
    try {
      work.run();
    } catch (IOException expected) {
      // A test has closed the proxy.
    }
  }
}
