// What solvent-trainer and solvent-worker take for the sake of containers.
#ifndef SOLVENT_COMMON_SERVER_FLAGS_H_
#define SOLVENT_COMMON_SERVER_FLAGS_H_

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "common/flags.h"

namespace solvent {

inline void AddHealthFlag(CLI::App& app, std::string& address) {
  app.add_option("--health", address, "Also answer gRPC health checks here, always without TLS")
      ->type_name("HOST:PORT");
}

// Like ParseFlags, but a flag that is absent, say --token-file, is read from SOLVENT_TOKEN_FILE.
// CLI11's own support for this skips a bad value in silence.
inline std::optional<int> ParseServerFlags(CLI::App& app, int argc, char** argv) {
  app.footer("Each flag may also be set in the environment: --token-file as SOLVENT_TOKEN_FILE.");
  std::vector<std::string> words(argv, argv + argc);
  for (const CLI::Option* option : app.get_options()) {
    const std::string flag = option->get_name();
    const std::string name = absl::StrReplaceAll(option->get_single_name(), {{"-", "_"}});
    const char* value = std::getenv(("SOLVENT_" + absl::AsciiStrToUpper(name)).c_str());
    const bool is_given = std::ranges::any_of(
        words, [&](std::string_view word) { return word.substr(0, word.find('=')) == flag; });
    if (value != nullptr && *value != '\0' && !is_given) {
      words.push_back(absl::StrCat(flag, "=", value));
    }
  }
  std::vector<char*> pointers;
  pointers.reserve(words.size());
  for (std::string& word : words) pointers.push_back(word.data());
  return ParseFlags(app, static_cast<int>(pointers.size()), pointers.data());
}

}  // namespace solvent

#endif  // SOLVENT_COMMON_SERVER_FLAGS_H_
