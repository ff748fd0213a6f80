// The parts of a job's HTML page. Text is escaped.
#ifndef SOLVENT_TRAINER_REPORT_PAGE_H_
#define SOLVENT_TRAINER_REPORT_PAGE_H_

#include <span>
#include <string>
#include <string_view>

#include "trainer/report/result_text.h"

namespace solvent {

std::string Element(std::string_view tag, std::string_view text);
std::string Aside(std::string_view text);
std::string List(std::span<const std::string> items);
std::string Table(const TextTable& table);

// Returns the n for which only every nth point is drawn, so that the page is small whatever the
// job's size.
size_t StrideFor(size_t points);

// Sets `body`, which is HTML, under a title, and follows it with the timing and the notes.
std::string Page(const std::string& job_id, const v1::JobSpec& spec, const v1::JobResult& result,
                 std::span<const std::string> notes, std::string_view body);

}  // namespace solvent

#endif  // SOLVENT_TRAINER_REPORT_PAGE_H_
