#include "trainer/jobs/uploads.h"

#include <algorithm>
#include <chrono>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "common/milp.h"
#include "common/sha256.h"
#include "trainer/files/programs/model_file.h"

namespace solvent {
namespace {

constexpr size_t kLongestName = 1000;

absl::Status CheckSize(std::uintmax_t bytes, std::int64_t max_mb, std::string_view flag) {
  if (bytes <= (max_mb << 20)) return absl::OkStatus();
  return BadInput("the file is larger than the trainer's ", flag, " of ", max_mb);
}

absl::StatusOr<std::string> Decode(std::string bytes, const v1::FileSource& file,
                                   const SizeLimit& limit, MemoryBudget& budget) {
  SOLVENT_ASSIGN_OR_RETURN(bytes, Decompress(std::move(bytes), limit, budget));
  return ToUtf8(std::move(bytes), file.encoding(), limit, budget);
}

bool IsUploadId(std::string_view id) {
  return id.size() == size_t{2} * kSha256Bytes && std::ranges::all_of(id, absl::ascii_isxdigit);
}

}  // namespace

absl::StatusOr<std::string> Uploads::Store(
    absl::FunctionRef<absl::StatusOr<bool>(std::string&)> next) const {
  AtomicFile file(directory_);
  Sha256Hasher hasher;
  std::uintmax_t size = 0;
  for (std::string chunk;;) {
    SOLVENT_ASSIGN_OR_RETURN(const bool more, next(chunk));
    if (!more) break;
    SOLVENT_RETURN_IF_ERROR(
        CheckSize(size += chunk.size(), limits_.max_upload_mb, "--max-upload-mb"));
    SOLVENT_RETURN_IF_ERROR(file.Append(chunk));
    hasher.Add(chunk);
  }
  std::string id = absl::BytesToHexString(hasher.Finish());
  SOLVENT_RETURN_IF_ERROR(file.Commit(directory_ / id));
  return id;
}

absl::Status Uploads::StoreText(v1::FileSource& file) const {
  if (!file.has_text()) return absl::OkStatus();
  bool first = true;
  SOLVENT_ASSIGN_OR_RETURN(const std::string id, Store([&](std::string& chunk) {
                             chunk.swap(*file.mutable_text());
                             return std::exchange(first, false);
                           }));
  file.set_upload_id(id);
  return absl::OkStatus();
}

absl::StatusOr<std::string> Uploads::ReadBytes(const v1::FileSource& file) const {
  MemoryBudget budget(limits_.max_expanded_mb, SizeOf(file));
  return ReadBytes(file, budget);
}

MemoryBudget Uploads::BudgetOf(const FileSources& files) const {
  size_t size = 0;
  for (const v1::FileSource& file : files) size += SizeOf(file);
  return {limits_.max_expanded_mb, size};
}

absl::StatusOr<std::string> Uploads::ReadBytes(const v1::FileSource& file,
                                               MemoryBudget& budget) const {
  const SizeLimit limit{limits_.max_upload_mb, "--max-upload-mb"};
  SOLVENT_ASSIGN_OR_RETURN(std::string bytes, Read(file, limit));
  return Within(file.name(), Decode(std::move(bytes), file, limit, budget));
}

absl::StatusOr<TableFile> Uploads::ReadTable(const v1::FileSource& file) const {
  TableFile table{.encoding = file.encoding(),
                  .sheet = file.sheet(),
                  .decimal_mark = file.decimal_mark(),
                  .from_frame = file.from_frame(),
                  .limit = {limits_.max_upload_mb, "--max-upload-mb"},
                  .budget = {limits_.max_expanded_mb, SizeOf(file)}};
  if (file.parts().empty()) {
    SOLVENT_ASSIGN_OR_RETURN(table.bytes, Read(file, table.limit));
  } else if (file.source_case() != v1::FileSource::SOURCE_NOT_SET) {
    return BadInput(file.name(), ": a table with parts has no contents of its own");
  }
  std::uintmax_t size = 0;
  for (const v1::FileSource& part : file.parts()) {
    SOLVENT_ASSIGN_OR_RETURN(std::string bytes, Within(file.name(), Read(part, table.limit)));
    SOLVENT_RETURN_IF_ERROR(Within(
        file.name(), CheckSize(size += bytes.size(), table.limit.megabytes, table.limit.flag)));
    table.parts.push_back({part.name(), std::move(bytes)});
  }
  return table;
}

absl::StatusOr<ModelFile> Uploads::ReadModel(const v1::FileSource& file) const {
  const SizeLimit limit{limits_.max_model_file_mb, "--max-model-file-mb"};
  SOLVENT_ASSIGN_OR_RETURN(std::string bytes, Read(file, limit));
  MemoryBudget budget(limits_.max_expanded_mb, bytes.size());
  SOLVENT_ASSIGN_OR_RETURN(bytes,
                           Within(file.name(), Decode(std::move(bytes), file, limit, budget)));
  SOLVENT_ASSIGN_OR_RETURN(ModelFile model,
                           ParseModelFile(file.name(), bytes, {budget, limits_.max_nonzeros}));
  SOLVENT_RETURN_IF_ERROR(
      Within(file.name(), CheckNonzeros(NonzeroCount(model.milp), limits_.max_nonzeros)));
  return model;
}

absl::StatusOr<v1::Milp> Uploads::ReadProgram(const v1::FileSource& file) const {
  SOLVENT_ASSIGN_OR_RETURN(ModelFile model, ReadModel(file));
  return std::move(model.milp);
}

size_t Uploads::SizeOf(const v1::FileSource& file) const {
  std::error_code missing;
  size_t size = IsUploadId(file.upload_id())
                    ? std::filesystem::file_size(directory_ / file.upload_id(), missing)
                    : file.text().size();
  if (missing) return 0;
  for (const v1::FileSource& part : file.parts()) size += SizeOf(part);
  return size;
}

absl::StatusOr<std::string> Uploads::Read(const v1::FileSource& file,
                                          const SizeLimit& limit) const {
  const auto& [max_mb, flag] = limit;
  if (file.has_path()) {
    return BadInput("the trainer opens no path that a client names: upload '", file.path(),
                    "' and give its upload_id, or give its text");
  }
  if (file.name().empty() || file.name().size() > kLongestName) {
    return BadInput("a file needs a name, of up to ", kLongestName, " bytes");
  }
  if (file.has_text()) {
    SOLVENT_RETURN_IF_ERROR(Within(file.name(), CheckSize(file.text().size(), max_mb, flag)));
    return file.text();
  }
  const std::string& id = file.upload_id();
  const bool is_id = IsUploadId(id);
  std::error_code missing;
  const std::uintmax_t size = is_id ? std::filesystem::file_size(directory_ / id, missing) : 0;
  if (!is_id || missing)
    return BadInput(file.name(), ": there is no upload '", absl::CEscape(id), "'");
  SOLVENT_RETURN_IF_ERROR(Within(file.name(), CheckSize(size, max_mb, flag)));
  // Growing by doubling would hold a large table twice.
  std::string bytes;
  bytes.reserve(size);
  SOLVENT_RETURN_IF_ERROR(ReadChunks(directory_ / id, [&](std::string_view chunk) {
    bytes.append(chunk);
    return true;
  }));
  if (Sha256Hex(bytes) == id) return bytes;
  return absl::DataLossError(
      absl::StrCat(file.name(), " is damaged on the trainer's disk; upload it again"));
}

void Uploads::RemoveAllBut(const absl::flat_hash_set<std::string>& ids) const {
  const auto cutoff = std::filesystem::file_time_type::clock::now() - std::chrono::days(1);
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(directory_, error)) {
    if (!ids.contains(entry.path().filename().string()) && entry.last_write_time(error) < cutoff &&
        !error) {
      std::filesystem::remove(entry.path(), error);
    }
  }
}

}  // namespace solvent
