madloom_library(base USES fmt::fmt tl::expected)
