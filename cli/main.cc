#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>

#include "cli/commands.h"
#include "cli/folders.h"
#include "cli/private_trainer.h"
#include "cli/standard_output.h"
#include "common/status_macros.h"
#include "trainer/files/programs/model_file.h"
#include "trainer/flags.h"
#include "trainer/jobs/state_folder.h"

namespace solvent {
namespace {

// Unlike any other failure, it leaves the decisions of the other samples.
constexpr int kRefusedSamplesExitCode = 3;

void AddCommonFlags(CLI::App& app, CommonOptions& options) {
  app.add_flag("--json", options.json, "Print one JSON object");
  app.add_option("--trainer", options.trainer,
                 "The trainer to use (or SOLVENT_TRAINER); without one, this command runs its own")
      ->type_name("HOST:PORT");
  app.add_option("--reconnect-seconds", options.reconnect_seconds,
                 "How long to wait for a trainer that goes away")
      ->check(CLI::Validator(CLI::NonNegativeNumber).description(""))
      ->capture_default_str();
  AddClientFlags(app, "--", "the trainer", options.security);
  app.add_option("--state", options.hosted.state, "Where this command's own trainer keeps its jobs")
      ->type_name("DIR");
  AddPoolFlags(app, options.hosted);
  AddLimitFlags(app, options.hosted.limits);
}

void AddSolveFlags(CLI::App& app, SolveFlags& flags) {
  app.add_option("--engine", flags.engine,
                 "auto: everything; general: no routines for special structure; cbc or highs: "
                 "that solver alone")
      ->check(CLI::IsMember({"auto", "general", "cbc", "highs"}));
  app.add_option("--gap", flags.relative_gap, "Stop a solve within this fraction of the optimum");
  app.add_option("--absolute-gap", flags.absolute_gap,
                 "Stop a solve within this distance of the optimum");
  app.add_option("--node-limit", flags.node_limit, "Stop a solve after this many nodes");
  app.add_option("--time-limit", flags.time_limit,
                 "Stop a solve after this many seconds; not reproducible");
}

void AddKnownCostsFlag(CLI::App& app, std::string& known_costs) {
  app.add_option("--known-costs", known_costs,
                 "Whether predicted costs add to the model file's coefficients, or replace them")
      ->check(CLI::IsMember({"keep", "replace"}));
}

void AddTableReadingFlags(CLI::App& app, ReadingFlags& flags) {
  app.add_option("--encoding", flags.encoding,
                 "The tables' encoding, such as cp1252, if it is not UTF-8")
      ->type_name("NAME");
  app.add_option("--sheet", flags.sheet, "The workbook's sheet that holds the data")
      ->type_name("NAME");
  app.add_option("--decimal-mark", flags.decimal_mark,
                 "The tables' decimal mark; the other sets thousands apart")
      ->check(CLI::IsMember({"point", "comma"}));
  app.add_flag("--skip-incomplete", flags.skip_incomplete,
               "Leave out the samples that lack a cost, give one twice or are infeasible");
}

void AddReadingFlags(CLI::App& app, ReadingFlags& flags) {
  app.add_option("--sense", flags.sense,
                 "What the model does, where its exporter did not keep that")
      ->check(CLI::IsMember({"maximize", "minimize", "max", "min"}));
  AddTableReadingFlags(app, flags);
}

void AddMaxTimeFlag(CLI::App& app, std::optional<double>& seconds) {
  app.add_option("--max-time", seconds, "End training after this long, with the best model so far")
      ->type_name("SECONDS|30m|2h")
      ->transform(CLI::AsNumberWithUnit(
                      std::map<std::string, double>{{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}})
                      .description(""));
}

// --model takes all the words after it, and so it takes the command's own argument if that follows.
void TakeBackArgument(std::vector<std::string>& models, std::string& argument) {
  if (!argument.empty() || models.size() < 2) return;
  const auto is_model = [](const std::string& path) {
    return IsFolder(path) ? std::ranges::any_of(
                                FilesIn(path),
                                [](const Path& file) { return NamesModelFile(file.string()); }) &&
                                !std::filesystem::exists(Path(path) / kModelFileName)
                          : NamesModelFile(path);
  };
  const auto found = std::find_if_not(models.begin() + 1, models.end(), is_model);
  if (found == models.end()) return;
  argument = *found;
  models.erase(found);
}

void AddTimeFlags(CLI::App& app, TrainFlags& flags) {
  app.add_option("--bind", flags.bindings,
                 "For a row a time and series: which cost or entry a column's value is, such as "
                 "'demand=rhs:demand_{store}' or 'price=price_{hour:02}'")
      ->type_name("COLUMN=TEMPLATE")
      ->allow_extra_args(false);
  app.add_option("--every", flags.every, "With --bind, a sample is all the rows of such a period")
      ->type_name("6h|1d|1w|1mo");
  app.add_option("--time-column", flags.time_column, "The column that orders the samples in time")
      ->type_name("COLUMN");
  app.add_option("--clock-column", flags.clock_column, "The times of day that go with its dates")
      ->type_name("COLUMN");
  app.add_option("--time-zone", flags.time_zone,
                 "Whose clock counts days and hours, such as Europe/Berlin")
      ->type_name("ZONE");
  app.add_option("--series", flags.series_columns,
                 "A column, such as a store, whose labels each have their own lags")
      ->type_name("COLUMN")
      ->allow_extra_args(false);
  app.add_option("--time-gap", flags.time_gap, "Samples to leave out between the splits");
  app.add_option("--lags", flags.lags, "Learn from the costs of this many periods before")
      ->type_name("N,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--cost-delay", flags.cost_delays,
                 "Costs, or those of one column, are known this many periods later; 1 by default")
      ->type_name("[COLUMN=]N")
      ->allow_extra_args(false);
}

void AddTableFlags(CLI::App& app, TrainFlags& flags) {
  app.add_option("--cost-map", flags.cost_map, "A table of variable, cost and multiplier")
      ->type_name("FILE");
  AddKnownCostsFlag(app, flags.known_costs);
  app.add_option("--id", flags.id_columns, "A column to carry along and never learn from")
      ->type_name("COLUMN")
      ->allow_extra_args(false);
  app.add_option("--feature", flags.feature_columns,
                 "A column to learn from, though it looks like a cost")
      ->type_name("COLUMN")
      ->allow_extra_args(false);
  app.add_option("--categorical", flags.categorical_columns, "A column whose numbers are labels")
      ->type_name("COLUMN")
      ->allow_extra_args(false);
  AddTimeFlags(app, flags);
  app.add_option("--uncertain", flags.uncertain_columns,
                 "Task columns that are known only afterwards, such as 'rhs:demand_*'")
      ->type_name("COLUMN")
      ->allow_extra_args(false);
  app.add_option("--trust", flags.trusted_columns,
                 "Task columns that are right, though they do not fit the model file's numbers")
      ->type_name("COLUMN")
      ->allow_extra_args(false);
  app.add_option("--recourse", flags.recourse,
                 "Variables that are decided once the truth is known, such as 'short_*'")
      ->type_name("NAME")
      ->allow_extra_args(false);
  app.add_option("--cvar", flags.cvar,
                 "Plan for the mean of the worst samples: 0.9 means the worst tenth")
      ->type_name("LEVEL");
  app.add_option("--cvar-weight", flags.cvar_weight,
                 "The weight of that mean beside the mean of all samples; 1 by default")
      ->type_name("WEIGHT");
  app.add_option("--service", flags.service,
                 "Recourse variables that are each to be zero on a share of the samples, such as "
                 "'short_*=0.95'")
      ->type_name("NAME=LEVEL")
      ->allow_extra_args(false);
  app.add_option("--carry", flags.carry,
                 "A variable whose final value is an entry of the next sample's task, such as "
                 "'left_*=rhs:stock_*'")
      ->type_name("VARIABLE=ENTRY")
      ->allow_extra_args(false);
  app.add_option("--date-order", flags.date_order, "How to read a date such as 01/02/2026")
      ->check(CLI::IsMember({"day-first", "month-first"}));
  app.add_flag("--decisions", flags.decisions, "The table holds past decisions in place of costs");
}

void AddRecipeFlags(CLI::App& app, std::string& recipe, std::optional<int>& epochs) {
  app.add_option("--recipe", recipe, "The defaults for the model and its training")
      ->check(CLI::IsMember({"auto", "paper", "linear"}));
  app.add_option("--epochs", epochs, "Passes over the training samples");
}

void AddSweepFlags(CLI::App& app, SweepFlags& flags) {
  app.add_option("FILE", flags.file, "A Sweep in Protobuf text format or JSON")
      ->type_name("")
      ->required();
  app.add_option("--out", flags.out, "Write the table and the plot here; run again to resume")
      ->type_name("DIR")
      ->required();
  AddRecipeFlags(app, flags.recipe, flags.epochs);
  app.add_option("--seeds", flags.seeds, "In place of the file's")
      ->type_name("N,...")
      ->check(CLI::Validator(CLI::NonNegativeNumber).description(""))
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--setting", flags.settings, "Run only the settings whose names start so")
      ->allow_extra_args(false);
  app.add_option("--method", flags.methods, "Run only the methods whose names start so")
      ->allow_extra_args(false);
}

void AddTrainFlags(CLI::App& app, TrainFlags& flags) {
  app.add_option("JOB", flags.job_file,
                 "A JobSpec in Protobuf text format or JSON; flags override it")
      ->type_name("");
  app.add_option("--model", flags.models,
                 "LP or MPS files, or a folder of them; the first is the base task")
      ->type_name("FILE");
  app.add_option("--data", flags.data,
                 "A table of features and costs: CSV, TSV, XLSX, Parquet or a folder "
                 "of Parquet parts. For a job on sets, its graphs")
      ->type_name("FILE");
  AddTableFlags(app, flags);
  AddReadingFlags(app, flags.reading);
  app.add_option("--start-from", flags.initial_model, "An earlier job's folder or model.pb")
      ->type_name("DIR");
  CLI::Option* out =
      app.add_option("--out", flags.out, "Write the model, its report and its result here")
          ->type_name("DIR");
  app.add_option("--name", flags.name, "A label for the job");
  app.add_option("--method", flags.method,
                 "The loss, whether tasks are sampled, and whether the model sees them")
      ->check(CLI::IsMember({"mse", "spo", "implicit", "explicit"}));
  app.add_option("--loss", flags.loss, "Such as spo-plus, in place of the method's");
  AddRecipeFlags(app, flags.recipe, flags.epochs);
  app.add_flag("--average,!--no-average", flags.average,
               "Whether the auto recipe averages forecasters, or keeps the best one");
  app.add_option("--seed", flags.seed, "Keys all of the job's randomness")
      ->check(CLI::Validator(CLI::NonNegativeNumber).description(""));
  AddMaxTimeFlag(app, flags.max_seconds);
  app.add_option("--batch-size", flags.batch_size, "Samples a step");
  app.add_option("--staleness", flags.staleness, "Later steps that may start before a step ends");
  app.add_option("--expected-workers", flags.expected_workers,
                 "Choose the batch size and staleness to keep this many worker threads busy");
  app.add_option("--solve-ratio", flags.solve_ratio,
                 "The share of the loss's solves to make; known solutions stand in for the rest");
  app.add_flag(
      "--relax,!--no-relax", flags.solves.relax,
      "Train on the linear relaxation, or never; by default, where exact solves are expensive");
  AddSolveFlags(app, flags.solves);
  app.add_option("--idempotency-key", flags.idempotency_key,
                 "Submitting again with this key joins the first job");
  app.add_flag("--detach", flags.detach, "Return once the trainer has accepted the job")
      ->excludes(out);
  app.add_flag("--dry-run", flags.dry_run,
               "Say how the files were understood and estimate the work, without training");
}

void AddDecisionFlags(CLI::App& app, const std::string& data_help, DecisionFlags& flags) {
  app.add_option("DIR", flags.trained,
                 "A job's --out folder, its model.pb or, with --trainer or --state, its id")
      ->type_name("");
  app.add_option("--data", flags.data, data_help)->type_name("FILE")->required();
  app.add_option(
         "--model", flags.models,
         "An LP or MPS file in place of the base task; several, or a folder, for a column `model`")
      ->type_name("FILE");
  app.add_option("--history", flags.history,
                 "For a model with --lags: a table of the recent samples and their costs")
      ->type_name("FILE");
  AddReadingFlags(app, flags.reading);
  app.add_option("--cost-map", flags.cost_map, "For those model files, in place of the job's")
      ->type_name("FILE");
  AddKnownCostsFlag(app, flags.known_costs);
  AddSolveFlags(app, flags.solves);
}

void AddRetrainFlags(CLI::App& app, DecisionFlags& flags, std::optional<double>& max_seconds) {
  app.add_option("DIR", flags.trained, "The folder of the live model")->type_name("");
  app.add_option("--data", flags.data, "The whole history, with the new samples")
      ->type_name("FILE")
      ->required();
  app.add_option("--model", flags.models,
                 "LP or MPS files, or a folder, in place of the base task that the model holds")
      ->type_name("FILE");
  app.add_option("--cost-map", flags.cost_map, "In place of the job's")->type_name("FILE");
  AddTableReadingFlags(app, flags.reading);
  AddMaxTimeFlag(app, max_seconds);
}

void AddDistanceFlags(CLI::App& app, DistanceFlags& flags) {
  app.add_option("A", flags.a,
                 "A model file, JSON graphs, or a folder of those or in the TU format")
      ->type_name("")
      ->required();
  app.add_option("B", flags.b, "Another")->type_name("")->required();
  app.add_option("--depth", flags.depth, "Levels of nodes in each tree; 4 by default");
  app.add_option("--weights", flags.weights,
                 "For each level but the root, from the leaves up; Pascal's by default")
      ->type_name("W,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--edge-weight", flags.edge_weight,
                 "The price of a difference between coefficients; 1 by default");
  app.add_flag("--pin-names", flags.pin_names, "Match each variable only with its namesake");
  app.add_flag("--pairs", flags.pairs, "Also print the distance from each of A to each of B");
}

// Flags for an own trainer outrank SOLVENT_TRAINER, and contradict --trainer.
absl::Status ChooseTrainer(CommonOptions& options) {
  const TrainerOptions& hosted = options.hosted;
  const bool wants_own = !hosted.state.empty() || !hosted.workers.empty();
  const char* from_environment = std::getenv("SOLVENT_TRAINER");
  if (options.trainer.empty() && !wants_own && from_environment != nullptr)
    options.trainer = from_environment;
  if (!options.trainer.empty() && (wants_own || hosted.device != "auto")) {
    return BadInput(
        "--state, --workers and --device are for the command's own trainer; the one at ",
        options.trainer, " takes them as its flags");
  }
  return absl::OkStatus();
}

int Main(int argc, char** argv) {
  CLI::App app("Trains cost predictors for the decisions that they lead to.", "solvent");
  app.require_subcommand(1);
  CommonOptions options;
  AddCommonFlags(app, options);
  std::function<absl::Status()> chosen;
  const auto add_command = [&](CLI::App& parent, const std::string& name, const std::string& help,
                               const std::function<absl::Status()>& run) -> CLI::App& {
    return *parent.add_subcommand(name, help)->callback([&chosen, run] { chosen = run; });
  };

  TrainFlags train_flags;
  CLI::App& train = add_command(app, "train", "Train a model, and compare it with the baselines",
                                [&] { return TrainCommand(options, train_flags); });
  AddTrainFlags(train, train_flags);
  train.add_flag("--no-test", train_flags.no_test,
                 "Learn from every sample and test on none, for a model to go live with");
  AddCommonFlags(train, options);

  CLI::App& backtest = add_command(
      app, "backtest", "Train at several points in time, and test on the period after each", [&] {
        train_flags.backtest = true;
        return TrainCommand(options, train_flags);
      });
  backtest.add_option("--folds", train_flags.folds, "How many periods to test on; 4 by default");
  backtest.add_option("--period", train_flags.period,
                      "Samples in each period; by default, they share the later half");
  AddTrainFlags(backtest, train_flags);
  AddCommonFlags(backtest, options);

  DecisionFlags decision_flags;
  CLI::App& predict = add_command(app, "predict", "Predict new samples' costs, and decide them",
                                  [&] { return PredictCommand(options, decision_flags); });
  AddDecisionFlags(predict,
                   "A table of new samples' features, or graphs for a model of values or sets",
                   decision_flags);
  predict.add_flag("--allow-extrapolation", decision_flags.allow_extrapolation,
                   "Decide the samples that would be refused for input that looks broken");
  predict.add_flag("--explain", decision_flags.explain,
                   "Add the binding constraints, and the differences from a baseline's decision");
  predict.add_flag("--csv", decision_flags.csv, "Print a row for each sample and variable");
  predict.add_option("--out", decision_flags.out, "Write the decisions here")
      ->type_name("FILE.csv|FILE.json");
  AddCommonFlags(predict, options);

  CLI::App& evaluate =
      add_command(app, "evaluate", "Score a model on new history, and say whether it is stale",
                  [&] { return EvaluateCommand(options, decision_flags); });
  AddDecisionFlags(evaluate, "A table of new samples' features and true costs, or graphs",
                   decision_flags);
  AddCommonFlags(evaluate, options);

  CLI::App& retrain = add_command(
      app, "retrain", "Train a live model again, and replace it unless the new one is worse",
      [&] { return RetrainCommand(options, decision_flags, train_flags.max_seconds); });
  AddRetrainFlags(retrain, decision_flags, train_flags.max_seconds);
  AddCommonFlags(retrain, options);

  CLI::App& rollback =
      add_command(app, "rollback", "Bring back the model before the live one",
                  [&] { return RollbackCommand(options, decision_flags.trained); });
  rollback.add_option("DIR", decision_flags.trained, "The folder of the live model")
      ->type_name("")
      ->required();
  AddCommonFlags(rollback, options);

  DistanceFlags distance_flags;
  CLI::App& distance =
      add_command(app, "distance", "Print the Tree Mover's Distance between tasks or graphs",
                  [&] { return DistanceCommand(options, distance_flags); });
  AddDistanceFlags(distance, distance_flags);
  AddCommonFlags(distance, options);

  SweepFlags sweep_flags;
  CLI::App& sweep = add_command(app, "sweep", "Run a grid of settings, methods and seeds",
                                [&] { return SweepCommand(options, sweep_flags); });
  AddSweepFlags(sweep, sweep_flags);
  AddCommonFlags(sweep, options);

  std::string solve_file;
  SolveFlags solve_flags;
  CLI::App& solve = add_command(app, "solve", "Solve one model file",
                                [&] { return SolveCommand(options, solve_file, solve_flags); });
  solve.add_option("FILE", solve_file, "An LP or MPS file, or a saved request (.txtpb)")
      ->type_name("")
      ->required();
  solve.add_flag("--relax", solve_flags.relax, "Ignore integrality");
  AddSolveFlags(solve, solve_flags);
  AddCommonFlags(solve, options);

  AddCommonFlags(add_command(app, "status", "Show a trainer's workers and active jobs",
                             [&] { return StatusCommand(options); }),
                 options);

  std::string backup_folder;
  CLI::App& backup = add_command(app, "backup", "Copy a trainer's --state, even while jobs run",
                                 [&] { return BackupCommand(options, backup_folder); });
  backup.add_option("DIR", backup_folder, "A new or empty folder, which becomes a state folder")
      ->type_name("")
      ->required();
  AddCommonFlags(backup, options);

  // The Python client runs this one. The empty group keeps it out of the help.
  std::string private_key;
  CLI::App& private_trainer =
      add_command(app, "private-trainer", "Serve the parent process alone, until it ends",
                  [&] { return PrivateTrainerCommand(options, private_key); });
  private_trainer.group("")
      ->add_option("--key", private_key, "Names the local folder that keeps unfinished jobs")
      ->required();
  AddCommonFlags(private_trainer, options);

  JobFlags job_flags;
  CLI::App& jobs = *app.add_subcommand("jobs", "Look at and manage jobs")->require_subcommand(1);
  AddCommonFlags(jobs, options);
  const auto add_job_command = [&](const std::string& name, const std::string& help,
                                   auto* run) -> CLI::App& {
    CLI::App& command = add_command(jobs, name, help, [&, run] { return run(options, job_flags); });
    if (name != "list")
      command.add_option("ID", job_flags.id, "The job's id")->type_name("")->required();
    if (name == "watch" || name == "resume" || name == "download") {
      command.add_option("--out", job_flags.out, "Write the job's files here")->type_name("DIR");
    }
    AddCommonFlags(command, options);
    return command;
  };
  add_job_command("list", "List the jobs", ListJobsCommand);
  add_job_command("show", "Show a job and its result", ShowJobCommand);
  add_job_command("watch", "Follow a job until it ends", WatchJobCommand);
  add_job_command("cancel", "Stop a job; it can be resumed", CancelJobCommand);
  add_job_command("resume", "Go on with a failed or cancelled job", ResumeJobCommand)
      .add_flag("--detach", job_flags.detach, "Return once the job is queued")
      ->excludes("--out");
  add_job_command("delete", "Remove a job that has ended, with its model", DeleteJobCommand);
  add_job_command("download", "Fetch a job's files, by default into a folder named after it",
                  DownloadJobCommand);

  if (const auto code = ParseFlags(app, argc, argv)) return *code;
  TakeBackArgument(train_flags.models, train_flags.job_file);
  TakeBackArgument(decision_flags.models, decision_flags.trained);
  const GuardedStandardOutput output(options.json);
  absl::Status status = ChooseTrainer(options);
  if (status.ok()) status = chosen();
  const int code = ExitCodeFor(app.get_name(), status);
  return predict.parsed() && absl::IsOutOfRange(status) ? kRefusedSamplesExitCode : code;
}

}  // namespace
}  // namespace solvent

int main(int argc, char** argv) {
  solvent::InitializeProcess(/*verbose=*/false);
  const int code = solvent::Main(argc, argv);
  // LibTorch would spend a tenth of a second taking its operators apart.
  std::fflush(nullptr);
  std::quick_exit(code);
}
