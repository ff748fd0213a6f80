#include "common/sha256.h"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include "absl/log/absl_check.h"
#include "absl/strings/escaping.h"

namespace solvent {

Sha256Hasher::Sha256Hasher() : context_(EVP_MD_CTX_new()) {
  ABSL_CHECK_EQ(EVP_DigestInit_ex(context_, EVP_sha256(), nullptr), 1);
}

Sha256Hasher::~Sha256Hasher() { EVP_MD_CTX_free(context_); }

void Sha256Hasher::Add(std::string_view bytes) {
  EVP_DigestUpdate(context_, bytes.data(), bytes.size());
}

std::string Sha256Hasher::Finish() {
  std::string digest(kSha256Bytes, '\0');
  EVP_DigestFinal_ex(context_, reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return digest;
}

std::string Sha256(std::string_view bytes) {
  Sha256Hasher hasher;
  hasher.Add(bytes);
  return hasher.Finish();
}

std::string Sha256Hex(std::string_view bytes) { return absl::BytesToHexString(Sha256(bytes)); }

std::string RandomHex(int digits) {
  std::string bytes(digits, '\0');
  ABSL_CHECK_EQ(RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), digits), 1);
  return absl::BytesToHexString(bytes).substr(0, digits);
}

}  // namespace solvent
