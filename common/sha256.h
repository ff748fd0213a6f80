#ifndef SOLVENT_COMMON_SHA256_H_
#define SOLVENT_COMMON_SHA256_H_

#include <openssl/types.h>

#include <string>
#include <string_view>

namespace solvent {

inline constexpr int kSha256Bytes = 32;

std::string Sha256(std::string_view bytes);
std::string Sha256Hex(std::string_view bytes);

// For bytes that arrive in parts.
class Sha256Hasher {
 public:
  Sha256Hasher();
  Sha256Hasher(const Sha256Hasher&) = delete;
  Sha256Hasher& operator=(const Sha256Hasher&) = delete;
  ~Sha256Hasher();

  void Add(std::string_view bytes);
  std::string Finish();

 private:
  EVP_MD_CTX* const context_;
};

// Unpredictable hexadecimal digits, for ids. Nothing that is trained depends on them.
std::string RandomHex(int digits);

}  // namespace solvent

#endif  // SOLVENT_COMMON_SHA256_H_
