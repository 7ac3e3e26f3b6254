#include "madloom/http/metrics_site.hpp"

#include <httplib.h>

namespace madloom {
namespace {

/// A scrape that has to wait for a thread misses the sweep under way.
constexpr std::size_t scrapes_at_once = 64;

void answer(const std::shared_ptr<const std::string>& text, httplib::Response& response) {
  // A provider sends from the shared text, where a body would be copied for each scrape.
  response.set_content_provider(
      text->size(), "text/plain; version=0.0.4; charset=utf-8",
      [text](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
        return offset + length <= text->size() && sink.write(text->data() + offset, length);
      });
}

}  // namespace

int madloom_serve_metrics(const MetricsSite& site) {
  httplib::Server server;
  server.new_task_queue = [] { return new httplib::ThreadPool(scrapes_at_once); };
  server.set_payload_max_length(0);
  // The library's default would let a second exporter share the port unnoticed.
  server.set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  // Each scrape has a text of its own, so a range of it means nothing, and the library does not
  // check one against the size. It has no switch for ranges, and its request is not really const.
  server.set_pre_routing_handler([](const httplib::Request& request, httplib::Response&) {
    const_cast<httplib::Request&>(request).ranges.clear();
    return httplib::Server::HandlerResponse::Unhandled;
  });
  server.Get("/metrics", [&](const auto&, auto& response) { answer(site.metrics(), response); });
  server.Get("/", [](const auto&, auto& response) {
    response.set_content("madloom export: the metrics are at /metrics\n", "text/plain");
  });

  errno = EADDRNOTAVAIL;  // A name that does not resolve sets none.
  const int port = site.port == 0                              ? server.bind_to_any_port(site.host)
                   : server.bind_to_port(site.host, site.port) ? site.port
                                                               : -1;
  if (port < 0) return errno;
  site.on_listening(port);
  server.listen_after_bind();
  return errno;
}

}  // namespace madloom
