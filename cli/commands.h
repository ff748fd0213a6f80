// The subcommands of `solvent`, each with its flags. An empty or absent flag was not given.
#ifndef SOLVENT_CLI_COMMANDS_H_
#define SOLVENT_CLI_COMMANDS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "solvent/v1/job_spec.pb.h"
#include "trainer/jobs/trainer_options.h"

namespace solvent {

struct CommonOptions {
  bool json = false;
  std::string trainer;
  SecurityFiles security;
  double reconnect_seconds = 300;
  // The options of the trainer that the command hosts itself when it is given no other.
  TrainerOptions hosted;
};

struct SolveFlags {
  std::string engine;
  std::optional<double> relative_gap;
  std::optional<double> absolute_gap;
  std::optional<std::int64_t> node_limit;
  std::optional<double> time_limit;
  std::optional<bool> relax;
};

// How the user's files are to be read.
struct ReadingFlags {
  std::string sense;
  std::string encoding;
  std::string sheet;
  std::string decimal_mark;
  bool skip_incomplete = false;
};

struct TrainFlags {
  std::string job_file;
  std::vector<std::string> models;
  std::string data;
  std::string cost_map;
  std::string known_costs;
  ReadingFlags reading;
  std::vector<std::string> feature_columns;
  std::vector<std::string> id_columns;
  std::vector<std::string> categorical_columns;
  std::vector<std::string> bindings;
  std::string every;
  std::string time_column;
  std::string clock_column;
  std::string time_zone;
  std::vector<std::string> series_columns;
  std::optional<int> time_gap;
  std::vector<int> lags;
  // Each is N or COLUMN=N.
  std::vector<std::string> cost_delays;
  bool no_test = false;
  std::vector<std::string> uncertain_columns;
  std::vector<std::string> trusted_columns;
  std::vector<std::string> recourse;
  std::vector<std::string> carry;
  std::optional<double> cvar;
  std::optional<double> cvar_weight;
  std::vector<std::string> service;
  // Whether the command is `backtest`, which the next two are for.
  bool backtest = false;
  std::optional<int> folds;
  std::optional<int> period;
  std::string date_order;
  bool decisions = false;
  std::string initial_model;
  std::string out;
  std::string name;
  std::string method;
  std::string loss;
  std::string recipe;
  std::optional<bool> average;
  std::optional<std::uint64_t> seed;
  std::optional<int> epochs;
  std::optional<int> batch_size;
  std::optional<int> staleness;
  std::optional<int> expected_workers;
  std::optional<double> solve_ratio;
  std::optional<double> max_seconds;
  SolveFlags solves;
  std::string idempotency_key;
  bool detach = false;
  bool dry_run = false;
};

// The flags of `predict` and `evaluate`, some of which `retrain` has too.
struct DecisionFlags {
  // A job's folder, its model.pb, or its id.
  std::string trained;
  std::string data;
  std::vector<std::string> models;
  std::string cost_map;
  std::string known_costs;
  std::string history;
  bool allow_extrapolation = false;
  bool explain = false;
  ReadingFlags reading;
  SolveFlags solves;
  std::string out;
  bool csv = false;
};

struct DistanceFlags {
  std::string a;
  std::string b;
  std::optional<int> depth;
  std::vector<double> weights;
  std::optional<double> edge_weight;
  bool pin_names = false;
  bool pairs = false;
};

struct SweepFlags {
  std::string file;
  std::string out;
  std::string recipe;
  std::optional<int> epochs;
  std::vector<std::uint64_t> seeds;
  std::vector<std::string> settings;
  std::vector<std::string> methods;
};

struct JobFlags {
  std::string id;
  std::string out;
  bool detach = false;
};

absl::Status TrainCommand(CommonOptions options, const TrainFlags& flags);
// Does the rest of its work, for a spec that still names its files by path.
absl::Status RunSpec(CommonOptions options, v1::JobSpec spec, const TrainFlags& flags);
absl::Status RetrainCommand(const CommonOptions& options, const DecisionFlags& flags,
                            std::optional<double> max_seconds);
absl::Status RollbackCommand(const CommonOptions& options, const std::string& folder);
// It returns OutOfRange, once it has written its answers, if it has refused some samples.
absl::Status PredictCommand(const CommonOptions& options, const DecisionFlags& flags);
absl::Status EvaluateCommand(const CommonOptions& options, const DecisionFlags& flags);
// Does the work of `predict` or, with `score`, of `evaluate` for a model of values or sets.
absl::Status GraphsCommand(const CommonOptions& options, const DecisionFlags& flags, bool score);
absl::Status DistanceCommand(const CommonOptions& options, const DistanceFlags& flags);
absl::Status SolveCommand(const CommonOptions& options, const std::string& file,
                          const SolveFlags& flags);
absl::Status SweepCommand(CommonOptions options, const SweepFlags& flags);
absl::Status StatusCommand(const CommonOptions& options);
absl::Status BackupCommand(const CommonOptions& options, const std::string& destination);

absl::Status ListJobsCommand(const CommonOptions& options, const JobFlags& flags);
absl::Status ShowJobCommand(const CommonOptions& options, const JobFlags& flags);
absl::Status WatchJobCommand(const CommonOptions& options, const JobFlags& flags);
absl::Status CancelJobCommand(const CommonOptions& options, const JobFlags& flags);
absl::Status ResumeJobCommand(const CommonOptions& options, const JobFlags& flags);
absl::Status DeleteJobCommand(const CommonOptions& options, const JobFlags& flags);
absl::Status DownloadJobCommand(const CommonOptions& options, const JobFlags& flags);

}  // namespace solvent

#endif  // SOLVENT_CLI_COMMANDS_H_
