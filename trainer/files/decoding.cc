#include "trainer/files/decoding.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "arrow/buffer.h"
#include "arrow/io/compressed.h"
#include "arrow/io/memory.h"
#include "arrow/memory_pool.h"
#include "arrow/util/compression.h"
#include "common/status_macros.h"
#include "trainer/files/quote.h"

namespace solvent {
namespace {

constexpr size_t kDecodedChunkBytes = 1 << 20;

absl::Status DamagedGzip(const arrow::Status& status) {
  return BadInput("the gzip file is damaged or cut short: ", status.message());
}

// Passes what a gzip file holds to `take`, a chunk at a time.
absl::Status Inflate(const std::string& bytes,
                     absl::FunctionRef<absl::Status(std::string_view)> take) {
  const auto codec = arrow::util::Codec::Create(arrow::Compression::GZIP);
  if (!codec.ok()) return absl::InternalError(codec.status().message());
  const auto stream = arrow::io::CompressedInputStream::Make(
      codec->get(),
      std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes)),
      arrow::system_memory_pool());
  if (!stream.ok()) return DamagedGzip(stream.status());
  for (std::vector<char> chunk(kDecodedChunkBytes);;) {
    const arrow::Result<std::int64_t> size = (*stream)->Read(std::ssize(chunk), chunk.data());
    if (!size.ok()) return DamagedGzip(size.status());
    if (*size == 0) return absl::OkStatus();
    SOLVENT_RETURN_IF_ERROR(take({chunk.data(), static_cast<size_t>(*size)}));
  }
}

// An encoding's name without its case and punctuation, in which Python and iconv differ.
std::string BareName(std::string_view encoding) {
  std::string name = absl::AsciiStrToUpper(encoding);
  std::erase_if(name, [](char c) { return absl::StrContains("-_ .:", c); });
  return name;
}

// Returns iconv's name for an encoding, or nothing if it has none.
std::string IconvName(std::string_view encoding) {
  constexpr auto kPythonNames = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"UTF8SIG", "UTF8"},
       {"U8", "UTF8"},
       {"UTF", "UTF8"},
       {"CP65001", "UTF8"},
       {"U16", "UTF16"},
       {"U32", "UTF32"},
       {"LATIN", "LATIN1"},
       {"L9", "LATIN9"},
       {"646", "ASCII"},
       {"MACLATIN2", "MACCENTRALEUROPE"},
       {"MACCENTEURO", "MACCENTRALEUROPE"},
       {"MACROMANIAN", "MACROMANIA"},
       {"MS932", "CP932"},
       {"WINDOWS31J", "CP932"},
       {"MS949", "CP949"},
       {"MS950", "CP950"},
       {"UJIS", "EUCJP"},
       {"EUCJIS2004", "EUCJISX0213"},
       {"SHIFTJIS2004", "SHIFTJISX0213"}});
  struct Search {
    std::string bare_name;
    std::string found;
  } search{BareName(encoding)};
  for (const auto& [python, other] : kPythonNames) {
    if (search.bare_name == python) search.bare_name = other;
  }
  const auto look = [](unsigned count, const char* const* names, void* data) {
    auto& [bare_name, found] = *static_cast<Search*>(data);
    for (const char* name : std::span(names, count)) {
      if (BareName(name) == bare_name) found = name;
    }
    return found.empty() ? 0 : 1;
  };
  iconvlist(look, &search);
  return search.found;
}

}  // namespace

absl::Status SizeLimit::Check(double expanded_bytes) const {
  if (expanded_bytes <= static_cast<double>(megabytes) * (1 << 20)) return absl::OkStatus();
  return BadInput("the file expands to more than the trainer's ", flag, " of ", megabytes);
}

absl::StatusOr<std::string> Decompress(std::string bytes, const SizeLimit& limit,
                                       MemoryBudget& budget) {
  if (!bytes.starts_with("\x1F\x8B")) return bytes;
  // A large file is only measured at first. One that is refused then takes little memory, and one
  // that is not is never held twice, as it would be in a string that doubles.
  constexpr size_t kMostUnmeasuredBytes = 32 << 20;
  std::string expanded;
  size_t size = 0;
  SOLVENT_RETURN_IF_ERROR(Inflate(bytes, [&](std::string_view chunk) {
    size += chunk.size();
    if (size <= kMostUnmeasuredBytes) expanded.append(chunk);
    SOLVENT_RETURN_IF_ERROR(limit.Check(static_cast<double>(size)));
    // Text counts for more than its bytes, since even spaces take time to inflate and parse.
    return budget.Hold(chunk.size() * 3 / 2);
  }));
  if (expanded.size() == size) return expanded;
  expanded.clear();
  expanded.reserve(size);
  SOLVENT_RETURN_IF_ERROR(Inflate(bytes, [&](std::string_view chunk) {
    expanded.append(chunk);
    return absl::OkStatus();
  }));
  return expanded;
}

absl::StatusOr<std::string> ToUtf8(std::string bytes, const std::string& encoding,
                                   const SizeLimit& limit, MemoryBudget& budget) {
  if (encoding.empty()) return bytes;
  // Only listed names reach iconv, since after a slash it takes an option to skip bad bytes.
  const std::string name = IconvName(encoding);
  iconv_t converter = iconv_open("UTF-8", name.empty() ? "?" : name.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    return BadInput(Quote(encoding), " is not an encoding's name, such as cp1252 or utf-16");
  const absl::Cleanup close = [&] { iconv_close(converter); };
  std::string text;
  std::vector<char> chunk(kDecodedChunkBytes);
  char* input = bytes.data();
  size_t input_left = bytes.size();
  for (bool is_last = false; !is_last;) {
    // Where an accent may follow a letter, as in cp1258, iconv holds the letter back until a last
    // call that has no input.
    is_last = input_left == 0;
    char* output = chunk.data();
    size_t output_left = chunk.size();
    const bool stopped = iconv(converter, is_last ? nullptr : &input, &input_left, &output,
                               &output_left) == SIZE_MAX;
    const bool is_invalid = stopped && errno != E2BIG;
    // The text is held twice whenever its string doubles.
    SOLVENT_RETURN_IF_ERROR(budget.Hold(chunk.size() - output_left, 2));
    text.append(chunk.data(), output);
    if (is_invalid)
      return BadInput("line ", 1 + std::ranges::count(text, '\n'), " is not ", encoding, " text");
    SOLVENT_RETURN_IF_ERROR(limit.Check(static_cast<double>(text.size())));
  }
  return text;
}

}  // namespace solvent
