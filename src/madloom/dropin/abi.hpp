#pragma once

#include <cerrno>

#include <infiniband/umad.h>
#include <infiniband/umad_str.h>

#include "madloom/base/result.hpp"

/// What libibumad 1.3 and 1.4 added, for building against headers that are older.
extern "C" {

struct UmadCaPair {
  char smi_name[UMAD_CA_NAME_LEN];
  uint32_t smi_preferred_port;
  char gsi_name[UMAD_CA_NAME_LEN];
  uint32_t gsi_preferred_port;
};

struct umad_ca_pair;

int umad_open_smi_port(const char* ca_name, int portnum);
int umad_get_smi_gsi_pairs(umad_ca_pair* cas, size_t max);
int umad_get_smi_gsi_pair_by_ca_name(const char* devname, uint8_t portnum, umad_ca_pair* ca_pair,
                                     unsigned enforce_smi);
}

namespace madloom::dropin {

/// Sets errno, and gives the negative code that libibumad returns.
inline int refuse(int code) {
  errno = code;
  return -code;
}

inline int errno_of(const Error& error) { return static_cast<int>(error.code); }

/// As `refuse`, for a failure to reach the fabric or its host. Callers print little more than
/// "failed", so the cause goes to stderr, once.
int refuse_and_explain(const Error& error);

}  // namespace madloom::dropin
