#include "trainer/files/decoding.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <vector>

#include "absl/cleanup/cleanup.h"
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

}  // namespace

absl::Status SizeLimit::Check(double expanded_bytes) const {
  if (expanded_bytes <= static_cast<double>(megabytes) * (1 << 20)) return absl::OkStatus();
  return BadInput("the file expands to more than the trainer's ", flag, " of ", megabytes);
}

absl::StatusOr<std::string> Decompress(std::string bytes, const SizeLimit& limit) {
  if (!bytes.starts_with("\x1F\x8B")) return bytes;
  const auto codec = arrow::util::Codec::Create(arrow::Compression::GZIP);
  if (!codec.ok()) return absl::InternalError(codec.status().message());
  const auto stream = arrow::io::CompressedInputStream::Make(
      codec->get(),
      std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes)),
      arrow::system_memory_pool());
  if (!stream.ok()) return DamagedGzip(stream.status());
  std::string expanded;
  for (std::vector<char> chunk(kDecodedChunkBytes);;) {
    const arrow::Result<std::int64_t> size = (*stream)->Read(std::ssize(chunk), chunk.data());
    if (!size.ok()) return DamagedGzip(size.status());
    if (*size == 0) return expanded;
    SOLVENT_RETURN_IF_ERROR(limit.Check(static_cast<double>(expanded.size() + *size)));
    expanded.append(chunk.data(), *size);
  }
}

absl::StatusOr<std::string> ToUtf8(std::string bytes, const std::string& encoding,
                                   const SizeLimit& limit) {
  if (encoding.empty()) return bytes;
  // After a slash, iconv takes options, one of which skips what it cannot read.
  iconv_t converter =
      iconv_open("UTF-8", absl::StrContains(encoding, '/') ? "?" : encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    return BadInput(Quote(encoding), " is not an encoding's name, such as cp1252 or utf-16");
  const absl::Cleanup close = [&] { iconv_close(converter); };
  std::string text;
  std::vector<char> chunk(kDecodedChunkBytes);
  char* input = bytes.data();
  for (size_t input_left = bytes.size(); input_left > 0;) {
    char* output = chunk.data();
    size_t output_left = chunk.size();
    const bool stopped = iconv(converter, &input, &input_left, &output, &output_left) == SIZE_MAX;
    const bool is_invalid = stopped && errno != E2BIG;
    text.append(chunk.data(), output);
    if (is_invalid)
      return BadInput("line ", 1 + std::ranges::count(text, '\n'), " is not ", encoding, " text");
    SOLVENT_RETURN_IF_ERROR(limit.Check(static_cast<double>(text.size())));
  }
  return text;
}

}  // namespace solvent
