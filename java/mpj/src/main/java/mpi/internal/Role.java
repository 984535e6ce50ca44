package mpi.internal;

/** What a call does with a buffer, and what its parameters are called in error messages. */
public final class Role {
  public static final Role SEND = new Role("buf", "offset", "count", "datatype", false, false);
  public static final Role RECEIVE = new Role("buf", "offset", "count", "datatype", true, true);
  public static final Role SEND_SIDE =
      new Role("sendbuf", "sendoffset", "sendcount", "sendtype", false, false);
  public static final Role SENDRECV_RECEIVE =
      new Role("recvbuf", "recvoffset", "recvcount", "recvtype", true, true);
  static final Role RECEIVE_SIDE =
      new Role("recvbuf", "recvoffset", "recvcount", "recvtype", true, false);
  static final Role OPERAND = new Role("sendbuf", "sendoffset", "count", "datatype", false, false);
  static final Role RESULT = new Role("recvbuf", "recvoffset", "count", "datatype", true, false);
  static final Role PACK = new Role("inbuf", "offset", "incount", "datatype", false, false);
  static final Role UNPACK = new Role("outbuf", "offset", "outcount", "datatype", true, false);

  final String buffer;
  final String offset;
  final String count;
  final String counts;
  final String datatype;
  final boolean written;

  /** Whether the count is only an upper limit, which may then reach past the buffer's end. */
  final boolean upToCount;

  private Role(
      String buffer,
      String offset,
      String count,
      String datatype,
      boolean written,
      boolean upToCount) {
    this.buffer = buffer;
    this.offset = offset;
    this.count = count;
    this.counts = count.concat("s");
    this.datatype = datatype;
    this.written = written;
    this.upToCount = upToCount;
  }
}
