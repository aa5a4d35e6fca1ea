ACLOCAL_AMFLAGS = -I build-aux/m4

AM_CPPFLAGS = -include $(top_builddir)/config.h -I$(top_srcdir)/include -I$(top_srcdir)/common
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wno-format-nonliteral \
	-Wmissing-prototypes -Wstrict-prototypes -Wwrite-strings

EXTRA_DIST = packaging scripts .clang-format .clang-tidy .shellcheckrc
CLEANFILES =
noinst_LTLIBRARIES =
noinst_PROGRAMS =
TEST_EXTENSIONS = .sh

include include/module.am
include common/module.am
include lib/module.am
include data/module.am
include docs/module.am

if PROGRAMS
include src/module.am
include python/module.am
include slurm/module.am
include oci/module.am
include examples/module.am
include bench/module.am
include tests/module.am
endif
