#include "madloom/base/text.hpp"
#include "madloom/cli/commands.hpp"
#include "madloom/cli/tool.hpp"
#include "madloom/client/client.hpp"
#include "madloom/wire/assignment.hpp"
#include "madloom/wire/attribute_text.hpp"
#include "madloom/wire/catalogue.hpp"
#include "madloom/wire/class_port_info.hpp"

namespace madloom::cli {
namespace {

struct SaOptions {
  ToolOptions tool;
  std::string record;
  std::vector<std::string> assignments;
  std::string method = "table";
  std::uint64_t sm_key = 0;
};

/// A request, with the record that it views.
struct TypedQuery {
  SaRequest request;
  Buffer record;
  std::vector<Gid> sources;  ///< For GetMulti.
  std::vector<Gid> destinations;

  Query<MultiPathRecord> multi_path() const {
    return {MultiPathRecord::from(record), request.component_mask};
  }
};

/// Applies "Field=value" words, and gives their ComponentMask.
Result<std::uint64_t> assign_all(const Schema& schema, MutableBytes record,
                                 const std::vector<std::string>& words) {
  std::uint64_t mask = 0;
  for (const std::string& word : words) {
    const auto bits = assign_field(schema, record, word);
    if (!bits) return fail(bits.error());
    if (*bits == 0 || (mask & *bits) != 0) {
      return fail(std::errc::invalid_argument, "{}: {}", printable(word),
                  *bits == 0 ? "the SA cannot select by this field" : "the field is given twice");
    }
    mask |= *bits;
  }
  return mask;
}

/// Takes the words "NAME=GID" out of the list.
Result<std::vector<Gid>> take_gids(std::vector<std::string>& words, std::string_view name) {
  std::vector<Gid> gids;
  std::vector<std::string> others;
  for (const std::string_view word : words) {
    const std::size_t equals = word.find('=');
    if (equals == std::string_view::npos || !same_name(trim(word.substr(0, equals)), name)) {
      others.emplace_back(word);
    } else if (const auto gid = parse_gid(trim(word.substr(equals + 1)))) {
      gids.push_back(*gid);
    } else {
      return fail(gid.error().code, "{}: {}", printable(word), gid.error().message);
    }
  }
  words = std::move(others);
  return gids;
}

Result<TypedQuery> read_query(Method method, const Schema& schema,
                              const std::vector<std::string>& words) {
  TypedQuery query{{method, &schema}, Buffer(schema.size_bytes)};
  const auto mask = assign_all(schema, query.record, words).and_then([&](std::uint64_t given) {
    return complete_selectors(schema, query.record, given);
  });
  if (!mask) return fail(mask.error());
  query.request.component_mask = *mask;
  return query;
}

Result<TypedQuery> read_multi_path_query(std::vector<std::string> words) {
  const auto sources = take_gids(words, "SGID");
  if (!sources) return fail(sources.error());
  const auto destinations = take_gids(words, "DGID");
  if (!destinations) return fail(destinations.error());
  auto query = read_query(Method::get_multi, schema_for<MultiPathRecord>, words);
  if (!query) return query;
  const auto checked =
      check_multi_path_query(query->multi_path(), sources->size(), destinations->size());
  if (!checked) {
    return fail(checked.error().code, "{}: give each as SGID=... or DGID=...",
                checked.error().message);
  }
  query->sources = *sources;
  query->destinations = *destinations;
  return query;
}

Result<TypedQuery> read_query(const SaOptions& options) {
  const auto found = find_attribute(sa_catalogue(), options.record);
  if (!found) return fail(found.error());
  const Schema& schema = **found;
  const bool has_own_method = schema.id == MultiPathRecord::id || schema.id == TraceRecord::id;
  if (has_own_method && options.method != "table") {
    return fail(std::errc::invalid_argument, "{} has no --method {}", schema.name, options.method);
  }
  const bool changes = options.method == "set" || options.method == "delete";
  if (changes && options.assignments.empty()) {
    return fail(std::errc::invalid_argument, "--method {} needs Field=value", options.method);
  }
  if (changes) {
    return read_query(options.method == "set" ? Method::set : Method::remove, schema,
                      options.assignments);
  }
  if (schema.id == MultiPathRecord::id) return read_multi_path_query(options.assignments);
  if (schema.id == TraceRecord::id) {
    return read_query(Method::get_trace_table, schema_for<PathRecord>, options.assignments);
  }
  const bool is_single = options.method == "get" || schema.id == ClassPortInfo::id;
  return read_query(is_single ? Method::get : Method::get_table, schema, options.assignments);
}

Result<void> ask(Client& client, const TypedQuery& query, const std::function<void(Bytes)>& take) {
  if (query.request.method != Method::get_multi)
    return client.run(client.sa.ask(query.request, take));
  const auto paths =
      client.run(client.sa.paths(query.sources, query.destinations, query.multi_path()));
  if (!paths) return fail(paths.error());
  for (const PathRecord& path : *paths) take(path.bytes);
  return {};
}

int query_sa(const SaOptions& options, const TypedQuery& query, Client& client) {
  const bool is_json = options.tool.format == "json";
  const Schema& schema = query.request.reply_schema();
  const AttributeWriter writer(
      schema, is_json ? AttributeWriter::Format::json : AttributeWriter::Format::text);
  std::string text;
  std::size_t count = 0;
  Result<void> printed;
  // Records come only from a reply that is whole, so none is printed before a failure.
  const auto add_record = [&](Bytes record) {
    constexpr std::size_t batch_bytes = std::size_t{128} << 10;
    if (count++ > 0) {
      text += is_json ? ",\n  " : "\n";
    } else if (is_json) {
      text += "[\n  ";
    }
    writer.append(text, record);
    if (text.size() < batch_bytes) return;
    if (printed) printed = print(text);
    text.clear();
  };
  client.sa.set_sm_key(options.sm_key);
  if (const auto asked = ask(client, query, add_record); !asked) return report(asked.error());
  if (!printed) return report(printed.error());
  if (is_json) return print_data(text + (count == 0 ? "[]\n" : "\n]\n"));
  if (count == 0) return report({{}, fmt::format("no {} matches", schema.name)}, exit_clean);
  return print_data(text);
}

int run_sa(const SaOptions& options) {
  auto query = read_query(options);
  if (!query) return report(query.error(), exit_bad_input);
  query->request.record = query->record;
  return with_client(options.tool,
                     [&](Client& client) { return query_sa(options, *query, client); });
}

}  // namespace

void add_sa(Command program) {
  Command command = program.subcommand("sa", "Query the subnet administrator");
  auto& options = command.state<SaOptions>();
  command.option("RECORD", "", options.record, "NodeRecord, PathRecord, or any other, in any case")
      .required()
      .option("FIELDS", "", options.assignments, "Field=value, for each field that must match")
      .choice("--method", {"table", "get", "set", "delete"}, options.method,
              "every match, the only match, or a change to the SA")
      .number("--sm-key", options.sm_key, 0, UINT64_MAX, "the SM_Key, to be trusted");
  add_tool_options(command, options.tool);
  command.examples({"madloom sa NodeRecord NodeType=switch", "madloom sa PathRecord SLID=1 DLID=7",
                    "madloom sa PortInfoRecord EndportLID=7 --format json",
                    "madloom sa MultiPathRecord SGID=fe80::1 DGID=fe80::2 DGID=fe80::3"});
  command.runs([&options] { return run_sa(options); });
}

}  // namespace madloom::cli
