#ifndef SOLVENT_CLI_SWEEP_TABLE_H_
#define SOLVENT_CLI_SWEEP_TABLE_H_

#include <string>
#include <utility>
#include <vector>

#include "cli/output.h"
#include "solvent/v1/job.pb.h"

namespace solvent {

// The regrets of a sweep's jobs, with means and standard errors over seeds.
class SweepTable {
 public:
  explicit SweepTable(std::string title) : title_(std::move(title)) {}

  // `job` has succeeded. Settings and methods keep the order in which they first come.
  void Add(const std::string& setting, const std::string& method, const v1::Job& job);
  // Adds a job's baselines to the table, each as a further method.
  void AddBaselines(const std::string& setting, const v1::Job& job);

  std::string Markdown() const;
  std::string Csv() const;
  std::string Plot() const;
  Json AsJson() const;

 private:
  struct Cell {
    int setting = 0;
    int method = 0;
    // Each list has one element for each seed, or is empty if the jobs lack that figure.
    std::vector<double> base;
    std::vector<double> general;
    std::vector<double> total;
    std::vector<double> seconds;
    std::vector<std::string> job_ids;
  };

  Cell& AddRegrets(const std::string& setting, const std::string& method,
                   const v1::Regrets& regrets);

  const std::string title_;
  std::vector<std::string> settings_;
  std::vector<std::string> methods_;
  std::vector<Cell> cells_;
  // Whether some job's table has optima near zero. People are then shown the total regret.
  bool ratios_mislead_ = false;
};

}  // namespace solvent

#endif  // SOLVENT_CLI_SWEEP_TABLE_H_
