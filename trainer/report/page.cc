#include "trainer/report/page.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/escape.h"
#include "common/process.h"

namespace solvent {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: white; max-width: 56em;
       margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h2 { margin-top: 1.8em; border-bottom: 1px solid #ddd }
table { border-collapse: collapse; margin: 1em 0; font-variant-numeric: tabular-nums;
        overflow-wrap: normal; display: block; overflow-x: auto }
th, td { padding: 0.25em 0.8em; text-align: right; border-bottom: 1px solid #eee }
th:first-child, td:first-child { text-align: left; padding-left: 0 }
li { margin: 0.3em 0 }
.aside { color: #555; font-size: 0.9em }
</style>
)";

std::string TimeSpent(const v1::JobResult& result) {
  const v1::Timing& timing = result.timing();
  TextTable table = {{"part", "seconds", "share"}};
  const auto add = [&](const std::string& part, double seconds) {
    table.push_back({part, absl::StrFormat("%.1f", seconds),
                     absl::StrFormat("%.0f%%", 100 * seconds / timing.total_seconds())});
  };
  add("the network", timing.network_seconds());
  add("waiting for solves", timing.waiting_seconds());
  add("the rest of training", std::max(0.0, timing.training_seconds() - timing.network_seconds() -
                                                timing.waiting_seconds()));
  add("testing", timing.total_seconds() - timing.training_seconds());
  return Element("h2", "Where the time went") + Table(table) +
         Element(
             "p",
             absl::StrFormat(
                 "The job made %d solves. Those of training took %.1f s on %d worker threads. %s",
                 result.solves().solved(), timing.solving_seconds(), timing.worker_threads(),
                 timing.advice()));
}

}  // namespace

std::string Element(std::string_view tag, std::string_view text) {
  return absl::StrCat("<", tag, ">", HtmlText(text), "</", tag, ">\n");
}

std::string Aside(std::string_view text) {
  return absl::StrCat("<p class=aside>", HtmlText(text), "</p>\n");
}

std::string List(std::span<const std::string> items) {
  std::string html;
  for (const std::string& item : items) html += Element("li", item);
  return items.empty() ? "" : absl::StrCat("<ul>\n", html, "</ul>\n");
}

std::string Table(const TextTable& table) {
  std::string html = "<table>\n";
  for (const std::vector<std::string>& row : table) {
    html += "<tr>";
    for (const std::string& cell : row) html += Element(&row == table.data() ? "th" : "td", cell);
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

size_t StrideFor(size_t points) {
  constexpr size_t kMostPoints = 400;
  return 1 + points / (kMostPoints + 1);
}

std::string Page(const std::string& job_id, const v1::JobSpec& spec, const v1::JobResult& result,
                 std::span<const std::string> notes, std::string_view body) {
  const std::string title = spec.name().empty() ? "Job " + job_id : spec.name();
  return absl::StrCat(
      kHead, Element("title", title), Element("h1", title), body, TimeSpent(result),
      notes.empty() ? "" : Element("h2", "How the files were read") + List(notes),
      Aside(absl::StrCat("Job ", job_id, ", seed ", spec.seed(), ", Solvent ", Version(), " on ",
                         result.device(), ". Weights ", result.weights_sha256(), ".")),
      "</html>\n");
}

}  // namespace solvent
