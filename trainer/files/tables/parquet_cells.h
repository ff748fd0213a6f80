// Gives Parquet's times, periods and UUIDs the text that they would have in a CSV file.
#ifndef SOLVENT_TRAINER_FILES_TABLES_PARQUET_CELLS_H_
#define SOLVENT_TRAINER_FILES_TABLES_PARQUET_CELLS_H_

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "arrow/type_fwd.h"

namespace solvent {

// Gives the text of a cell that is stored as a count of some unit of time.
using TickWriter = std::function<std::string(std::int64_t)>;

// Writes timestamps as pandas does: by their zone's clock, and as a plain date for a midnight with
// no zone. It throws if the zone is unknown.
TickWriter TimestampWriter(const arrow::TimestampType& type);

// Writes a time of day, with no zeros at the end of its fraction.
TickWriter TimeOfDayWriter(arrow::TimeUnit::type unit);

// Writes the start of each period, if the field holds periods of pandas. Otherwise it is null.
absl::StatusOr<TickWriter> PeriodWriter(const arrow::Field& field);

std::int64_t TicksInASecond(arrow::TimeUnit::type unit);

// Writes 16 bytes as a UUID.
std::string UuidText(std::string_view bytes);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_FILES_TABLES_PARQUET_CELLS_H_
