#include <cstddef>
#include <cstdint>

#include "tests/fuzz/check_parsed.h"
#include "trainer/files/programs/mps_reader.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  solvent::CheckParsed(solvent::ParseMps({reinterpret_cast<const char*>(data), size}));
  return 0;
}
