package example.cardhall;

import io.grpc.ChannelCredentials;
import io.grpc.ClientInterceptor;
import io.grpc.InsecureChannelCredentials;
import io.grpc.TlsChannelCredentials;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * How to reach a server, and when to give up. The defaults suit a server on this machine, and
 * outlast its restart.
 *
 * <pre>{@code
 * Client client = new Client(new Config().address("a:50051,b:50051").apiKey(key).tls());
 * }</pre>
 */
public final class Config {
  /** Where {@code cardhall serve} listens unless it is told otherwise. */
  public static final String DEFAULT_ADDRESS = "127.0.0.1:50051";

  String address = DEFAULT_ADDRESS;
  String apiKey = "";
  ChannelCredentials credentials = InsecureChannelCredentials.create();
  final List<ClientInterceptor> interceptors = new ArrayList<>();
  Duration patience = Duration.ofMinutes(2);
  Duration firstContact = Duration.ofSeconds(2);
  Duration firstDelay = Duration.ofMillis(50);
  Duration longestDelay = Duration.ofSeconds(2);
  Duration timeout = Duration.ofSeconds(30);
  Duration silence = Duration.ofSeconds(4);

  /**
   * The server at CARDHALL_SERVER, with the API key CARDHALL_KEY. CARDHALL_TLS=1 connects with TLS,
   * and CARDHALL_TLS_CA names the file of an authority to trust.
   */
  public static Config fromEnvironment() {
    Config config = new Config().apiKey(variable("CARDHALL_KEY"));
    if (!variable("CARDHALL_SERVER").isEmpty()) {
      config.address(variable("CARDHALL_SERVER"));
    }
    if (!variable("CARDHALL_TLS_CA").isEmpty()) {
      return config.tls(new File(variable("CARDHALL_TLS_CA")));
    }
    return variable("CARDHALL_TLS").matches("(?i)1|true|yes|on") ? config.tls() : config;
  }

  /** A server's gRPC port, or several with commas between them. */
  public Config address(String address) {
    this.address = address;
    return this;
  }

  /** Sent with every call that has no token. */
  public Config apiKey(String apiKey) {
    this.apiKey = apiKey;
    return this;
  }

  /** Uses TLS, and trusts the authorities in SSL_CERT_FILE, or without it the platform's. */
  public Config tls() {
    if (!variable("SSL_CERT_FILE").isEmpty()) {
      return tls(new File(variable("SSL_CERT_FILE")));
    }
    credentials = TlsChannelCredentials.create();
    return this;
  }

  /** Uses TLS, and trusts only the authorities in this PEM file. */
  public Config tls(File authorities) {
    try {
      credentials = TlsChannelCredentials.newBuilder().trustManager(authorities).build();
    } catch (IOException error) {
      throw new IllegalArgumentException("cannot read " + authorities, error);
    }
    return this;
  }

  /** Adds a gRPC interceptor, which sees every try of every call. */
  public Config intercept(ClientInterceptor interceptor) {
    interceptors.add(interceptor);
    return this;
  }

  /** How long to go on trying a server that has stopped answering. */
  public Config patience(Duration patience) {
    this.patience = patience;
    return this;
  }

  /** The same for a server that has never answered, as at a wrong address. */
  public Config firstContact(Duration firstContact) {
    this.firstContact = firstContact;
    return this;
  }

  /** The delay between two tries of one server doubles from the first to the longest. */
  public Config delays(Duration first, Duration longest) {
    firstDelay = first;
    longestDelay = longest;
    return this;
  }

  /** For each try of a call that is not a stream. */
  public Config timeout(Duration timeout) {
    this.timeout = timeout;
    return this;
  }

  /** How long one of several servers may give no sign of life before it is left. */
  public Config silence(Duration silence) {
    this.silence = silence;
    return this;
  }

  static String variable(String name) {
    String value = System.getenv(name);
    return value == null ? "" : value.trim();
  }
}
