// What a column's name, and the look of its cells, say about whether it holds times.
#ifndef SOLVENT_TRAINER_SAMPLES_TIME_TIME_NAMES_H_
#define SOLVENT_TRAINER_SAMPLES_TIME_TIME_NAMES_H_

#include <optional>
#include <string>
#include <string_view>

#include "trainer/samples/table_layout.h"

namespace solvent {

// Whether one of a name's words, in lower case, is among some alternatives such as "day|week".
bool HasWord(std::string_view name, std::string_view alternatives);

// Turns a column of numbers into one of labels that spell them.
void SpellNumbers(Column& column);

// Has numbers such as 20260301 or seconds since 1970 read as dates, in the time column and in those
// that are named like one. With a stored `schema`, it does so wherever training had dates.
void ReadNumbersAsDates(const v1::TableSchema* schema, const Layout& layout, Table& table);

// For a table with no time column, describes a column that seems to be one all the same.
std::optional<std::string> DescribeUnreadTime(const Table& table, const Layout& layout,
                                              const v1::TableOptions& options);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_SAMPLES_TIME_TIME_NAMES_H_
