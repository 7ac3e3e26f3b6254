#include "madloom/topology/load.hpp"

#include "madloom/topology/generators.hpp"
#include "madloom/topology/text_file.hpp"
#include "madloom/topology/text_reader.hpp"

namespace madloom {

Result<Topology> load_topology(std::string_view source) {
  if (is_generator_spec(source)) return generate_topology(source);
  const std::string path(source);
  auto text = read_text_file(path);
  if (!text) {
    const bool may_mean_generator = text.error().code == std::errc::no_such_file_or_directory &&
                                    path.find_first_of("./") == std::string::npos;
    if (may_mean_generator)
      text.error().message += "; nor is it a generator: " + generator_synopsis();
    return fail(text.error());
  }
  const std::string name = path == "-" ? "standard input" : path;
  return parse_topology(*text, name);
}

}  // namespace madloom
