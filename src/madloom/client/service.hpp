#pragma once

#include <cstddef>
#include <cstdint>

#include "madloom/wire/mad.hpp"
#include "madloom/wire/sa_header.hpp"

namespace madloom {

/// A management class in one version: what a server offers and a request asks for.
struct Service {
  MgmtClass mgmt_class = MgmtClass::none;
  std::uint8_t class_version = 1;
  std::uint32_t oui = 0;  ///< For the vendor classes 0x30 to 0x4F.
  BaseVersion base_version = BaseVersion::infiniband;
};

inline constexpr Service sa_service{MgmtClass::subnet_administration, sa_class_version};

/// The same class, in the versions that Omni-Path's own attributes travel in.
constexpr Service in_omni_path(Service service) {
  return {service.mgmt_class, opa_class_version, service.oui, BaseVersion::omni_path};
}

/// How the data of a message is carried.
enum class Framing : std::uint8_t {
  automatic,  ///< One MAD, padded with zeros, if the data fits. RMPP otherwise.
  rmpp,       ///< Always RMPP, which also tells the receiver the exact length.
};

/// The shape of a message.
struct Frame {
  std::size_t data_offset = 0;
  std::size_t size_bytes = 0;
  bool uses_rmpp = false;
};

Frame frame_for(View<MadHeader> header, std::size_t data_bytes, Framing framing);

/// Fills in the RMPP header of a message that has one, so that the stack cuts it up or does not.
void write_framing(MutableBytes message, const Frame& frame);

}  // namespace madloom
