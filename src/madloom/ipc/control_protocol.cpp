#include "madloom/ipc/control_protocol.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

namespace madloom::ipc {
namespace {

/// A body travels as a file in memory, so that no size of reply can block the server.
struct ReplyHeader : Layout<ReplyHeader, 9> {
  static constexpr F<std::errc> error{"Error", bits(0, 32)};
  static constexpr F<> value{"Value", bits(32, 32)};
  static constexpr F<bool> has_body{"HasBody", bits(64, 8)};
};

Result<std::string> read_body(const FileDescriptor& file) {
  struct stat status {};
  if (::fstat(file.get(), &status) != 0) return fail_with_errno("cannot read the fabric's reply");
  std::string body(status.st_size, '\0');
  if (::pread(file.get(), body.data(), body.size(), 0) != status.st_size) {
    return fail(std::errc::io_error, "the fabric's reply was cut short");
  }
  return body;
}

Result<FileDescriptor> write_body(std::string_view body) {
  FileDescriptor file(::memfd_create("madloom-reply", MFD_CLOEXEC));
  if (!file || ::write(file.get(), body.data(), body.size()) != std::ssize(body)) {
    return fail_with_errno("cannot write a reply");
  }
  return file;
}

}  // namespace

Request::Request(Operation operation, std::string request_text) : text(std::move(request_text)) {
  header.set(RequestHeader::version, protocol_version).set(RequestHeader::operation, operation);
}

void set_agent_spec(RequestHeader& header, const AgentSpec& spec) {
  header.set(RequestHeader::mgmt_class, spec.mgmt_class)
      .set(RequestHeader::class_version, spec.class_version)
      .set(RequestHeader::rmpp, spec.rmpp)
      .set(RequestHeader::oui, spec.oui)
      .set(RequestHeader::qpn, spec.qpn)
      .set(RequestHeader::methods, 0, spec.methods.words[0])
      .set(RequestHeader::methods, 1, spec.methods.words[1]);
}

AgentSpec agent_spec_of(const RequestHeader& header) {
  AgentSpec spec{.mgmt_class = header[RequestHeader::mgmt_class],
                 .class_version = header[RequestHeader::class_version],
                 .rmpp = header[RequestHeader::rmpp],
                 .oui = header[RequestHeader::oui],
                 .qpn = header[RequestHeader::qpn]};
  spec.methods.words = {header.at(RequestHeader::methods, 0), header.at(RequestHeader::methods, 1)};
  return spec;
}

Result<Reply> call(const FileDescriptor& socket, const Request& request) {
  if (request.text.size() > max_request_text_bytes) {
    return fail(std::errc::invalid_argument, "a command or a list of hosts holds at most {} bytes",
                max_request_text_bytes);
  }
  Buffer bytes(RequestHeader::size_bytes + request.text.size());
  request.header.copy_to(bytes);
  std::ranges::copy(request.text, bytes.data() + RequestHeader::size_bytes);
  auto message = send_message(socket.get(), bytes).and_then([&] {
    return receive_message(socket.get(), ReplyHeader::size_bytes);
  });
  if (!message && message.error().code == std::errc::connection_reset) {
    return fail(std::errc::io_error, "the virtual fabric has gone");
  }
  if (!message) return fail(message.error());

  const auto header = View<ReplyHeader>::of(message->bytes);
  if (!header || ((*header)[ReplyHeader::has_body] && message->files.empty())) {
    return fail(std::errc::protocol_error, "the socket is not that of a virtual fabric");
  }
  Reply reply{(*header)[ReplyHeader::value], {}, std::move(message->files)};
  if ((*header)[ReplyHeader::has_body]) {
    auto body = read_body(reply.files.back());
    if (!body) return fail(body.error());
    reply.body = std::move(*body);
    reply.files.pop_back();
  }
  const std::errc code = (*header)[ReplyHeader::error];
  if (code == std::errc{}) return reply;
  return fail(Error{code, reply.body.empty() ? std::make_error_code(code).message() : reply.body});
}

Result<Request> receive_request(const FileDescriptor& socket) {
  const auto message =
      receive_message(socket.get(), RequestHeader::size_bytes + max_request_text_bytes);
  if (!message) return fail(message.error());
  if (message->bytes.size() < RequestHeader::size_bytes) {
    return fail(std::errc::protocol_error, "a request is too short");
  }
  Request request({}, {message->bytes.begin() + RequestHeader::size_bytes, message->bytes.end()});
  request.header = RequestHeader::from(message->bytes);
  return request;
}

Result<void> send_reply(const FileDescriptor& socket, Result<Reply> reply) {
  ReplyHeader header;
  std::vector<FileDescriptor> files;
  if (reply) {
    header.set(ReplyHeader::value, reply->value);
    files = std::move(reply->files);
  } else {
    header.set(ReplyHeader::error,
               reply.error().code == std::errc{} ? std::errc::io_error : reply.error().code);
  }
  const std::string& text = reply ? reply->body : reply.error().message;
  if (!text.empty()) {
    auto body = write_body(text);
    if (body) files.push_back(std::move(*body));
    if (!body && reply) header.set(ReplyHeader::error, body.error().code);
    header.set(ReplyHeader::has_body, body.has_value());
  }
  return send_message(socket.get(), header.bytes, files);
}

}  // namespace madloom::ipc
