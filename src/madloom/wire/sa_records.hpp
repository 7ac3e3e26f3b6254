#pragma once

// Every record of the SA.

#include "madloom/wire/inform_info.hpp"
#include "madloom/wire/membership_records.hpp"
#include "madloom/wire/opa_attributes.hpp"
#include "madloom/wire/path_records.hpp"
#include "madloom/wire/subnet_records.hpp"
