// Reads a table once, and prints the processor time and the peak memory that it took, as JSON.
//
//   load-table TABLE          with Arrow alone, on one thread
//   load-table TABLE MODEL    as a job does: from its upload to its data set and tasks
//
// Given a CSV table and a name that ends in .parquet, it writes that file instead.

#include <ctime>
#include <fstream>
#include <iostream>
#include <string>

#include "absl/log/absl_check.h"
#include "absl/strings/match.h"
#include "arrow/csv/reader.h"
#include "arrow/io/file.h"
#include "arrow/table.h"
#include "common/process.h"
#include "nlohmann/json.hpp"
#include "parquet/arrow/reader.h"
#include "parquet/arrow/writer.h"
#include "trainer/jobs/uploads.h"
#include "trainer/kinds/cost/load_problem.h"

namespace solvent {
namespace {

double Megabytes(std::string_view field) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != field) continue;
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes * 1024 / 1e6;
}

class Meter {
 public:
  void Print(std::int64_t numbers) const {
    std::cout << nlohmann::json{{"seconds",
                                 static_cast<double>(std::clock() - start_) / CLOCKS_PER_SEC},
                                {"megabytes", Megabytes("VmHWM:") - megabytes_},
                                {"numbers", numbers}}
              << '\n';
  }

 private:
  const double megabytes_ = Megabytes("VmRSS:");
  const std::clock_t start_ = std::clock();
};

arrow::Result<std::shared_ptr<arrow::Table>> ReadWithArrow(const std::string& path) {
  ARROW_ASSIGN_OR_RAISE(const auto file, arrow::io::ReadableFile::Open(path));
  if (absl::EndsWith(path, ".parquet")) {
    ARROW_ASSIGN_OR_RAISE(const auto reader,
                          parquet::arrow::OpenFile(file, arrow::default_memory_pool()));
    return reader->ReadTable();
  }
  ARROW_ASSIGN_OR_RAISE(
      const auto reader,
      arrow::csv::TableReader::Make(arrow::io::default_io_context(), file, {.use_threads = false},
                                    {}, arrow::csv::ConvertOptions::Defaults()));
  return reader->Read();
}

arrow::Status ConvertToParquet(const std::string& from, const std::string& to) {
  ARROW_ASSIGN_OR_RAISE(const auto table, ReadWithArrow(from));
  ARROW_ASSIGN_OR_RAISE(const auto file, arrow::io::FileOutputStream::Open(to));
  // As pandas does.
  const auto properties =
      parquet::WriterProperties::Builder().compression(arrow::Compression::SNAPPY)->build();
  return parquet::arrow::WriteTable(*table, arrow::default_memory_pool(), file, table->num_rows(),
                                    properties);
}

absl::Status Upload(const Uploads& uploads, const Path& path, v1::FileSource& file) {
  std::ifstream stream(path, std::ios::binary);
  SOLVENT_ASSIGN_OR_RETURN(*file.mutable_upload_id(), uploads.Store([&](std::string& chunk) {
    chunk.resize(1 << 16);
    chunk.resize(stream.read(chunk.data(), std::ssize(chunk)).gcount());
    return !chunk.empty();
  }));
  file.set_name(path.filename());
  return absl::OkStatus();
}

absl::Status LoadAsAJobDoes(const Path& table, const Path& model) {
  SOLVENT_ASSIGN_OR_RETURN(const TemporaryDirectory folder, TemporaryDirectory::Create());
  const Uploads uploads(folder.path(), {});
  v1::JobSpec spec;
  v1::CostPrediction& job = *spec.mutable_cost_prediction();
  SOLVENT_RETURN_IF_ERROR(Upload(uploads, table, *job.mutable_table()));
  SOLVENT_RETURN_IF_ERROR(Upload(uploads, model, *job.mutable_models()->add_files()));
  const Meter meter;
  SOLVENT_ASSIGN_OR_RETURN(const ProblemData problem, LoadProblem(spec, nullptr, uploads, {}));
  meter.Print(std::ssize(problem.data.features) + std::ssize(problem.data.costs));
  return absl::OkStatus();
}

}  // namespace
}  // namespace solvent

int main(int argc, char** argv) {
  ABSL_CHECK(argc == 2 || argc == 3) << "usage: load-table TABLE [MODEL | COPY.parquet]";
  if (argc == 3 && absl::EndsWith(argv[2], ".parquet")) {
    const arrow::Status status = solvent::ConvertToParquet(argv[1], argv[2]);
    ABSL_CHECK(status.ok()) << status;
    return 0;
  }
  if (argc == 3) {
    solvent::InitializeProcess(/*verbose=*/false);
    return solvent::ExitCodeFor("load-table", solvent::LoadAsAJobDoes(argv[1], argv[2]));
  }
  const solvent::Meter meter;
  const auto table = solvent::ReadWithArrow(argv[1]).ValueOrDie();
  meter.Print(table->num_rows() * table->num_columns());
  return 0;
}
