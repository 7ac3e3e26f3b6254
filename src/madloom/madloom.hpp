#pragma once

// The whole public API. These headers, and those that they include, are the ones that are
// installed. Each may also be included alone, which compiles faster.

// Getting a port: of this host, or of a private fabric.
#include "madloom/host/open_port.hpp"
#include "madloom/host/private_fabric.hpp"

// Clients and servers on a port.
#include "madloom/client/client.hpp"
#include "madloom/client/mad_server.hpp"
#include "madloom/client/ping.hpp"
#include "madloom/client/subscription.hpp"

// Sweeps of a whole fabric.
#include "madloom/survey/checks.hpp"
#include "madloom/survey/counter_sweep.hpp"
#include "madloom/survey/discovery.hpp"

// Topologies.
#include "madloom/topology/comparison.hpp"
#include "madloom/topology/json.hpp"
#include "madloom/topology/load.hpp"
#include "madloom/topology/text_reader.hpp"
#include "madloom/topology/text_writer.hpp"

// The attributes that no client includes, and any attribute as text.
#include "madloom/base/json_string.hpp"
#include "madloom/base/text.hpp"
#include "madloom/wire/assignment.hpp"
#include "madloom/wire/attribute_text.hpp"
#include "madloom/wire/catalogue.hpp"
#include "madloom/wire/class_port_info.hpp"
#include "madloom/wire/congestion.hpp"
#include "madloom/wire/detail_counters.hpp"
#include "madloom/wire/mellanox.hpp"
#include "madloom/wire/port_rates.hpp"
