#pragma once

#include "madloom/hardware/request.hpp"

// The parts of the subnet management agent, one function an attribute.
namespace madloom::hardware {

MadStatus serve_port_info(Request& request);
MadStatus serve_port_info_extended(Request& request);
MadStatus serve_mlnx_ext_port_info(Request& request);

MadStatus serve_guid_info(Request& request);
MadStatus serve_pkey_table(Request& request);
MadStatus serve_sl_to_vl_table(Request& request);
MadStatus serve_vl_arbitration_table(Request& request);
MadStatus serve_linear_forwarding_table(Request& request);
MadStatus serve_multicast_forwarding_table(Request& request);

}  // namespace madloom::hardware
