AC_PREREQ([2.69])
AC_INIT([gputopo], [2.0.0])
AC_CONFIG_SRCDIR([include/gputopo.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_PROG_CXX
AC_PROG_AWK
AM_PROG_AR
# The static library must be fit to go into a shared object.
LT_INIT([pic-only])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AS_CASE([$host_os], [linux*], [], [AC_MSG_ERROR([gputopo runs on Linux only])])
AC_SEARCH_LIBS([dlopen], [dl], [], [AC_MSG_ERROR([dlopen is missing])])
AC_SEARCH_LIBS([pthread_once], [pthread], [], [AC_MSG_ERROR([pthreads are missing])])
AC_CHECK_HEADERS([linux/openat2.h])

AC_ARG_ENABLE([programs],
  [AS_HELP_STRING([--disable-programs], [build the library alone, with the features whose headers are found])],
  [], [enable_programs=yes])
AM_CONDITIONAL([PROGRAMS], [test "$enable_programs" = yes])
AS_IF([test "$enable_programs" = no], [with_slurm=no with_cuda=no with_nvml=no])

GPUTOPO_LAZY_LIBRARY([HWLOC], [hwloc], [2.2], [libhwloc.so.15])
GPUTOPO_LAZY_LIBRARY([EXPAT], [expat], [2.2], [libexpat.so.1])
GPUTOPO_LAZY_LIBRARY([JANSSON], [jansson], [2.7], [libjansson.so.4])
GPUTOPO_LAZY_LIBRARY([ARCHIVE], [libarchive], [3.3.3], [libarchive.so.13])
GPUTOPO_LAZY_LIBRARY([ZLIB], [zlib], [1.2], [libz.so.1])

PKG_CHECK_MODULES([CHECK], [check >= 0.13], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

dnl Automake would take a call of make's functions for the names of tests, so the call is kept from it.
AC_SUBST([FOUND_TESTS], ['$(call scripts_in,tests/cli) $(call scripts_in,tests/gpu)'])
AM_SUBST_NOTMAKE([FOUND_TESTS])

GPUTOPO_CUDA_TOOLKIT
GPUTOPO_SLURM
GPUTOPO_STATIC_RUN

settings_folder=`test "$prefix" = NONE && prefix=$ac_default_prefix; eval echo "$sysconfdir"`
AC_DEFINE_UNQUOTED([SETTINGS_PATH], ["$settings_folder/gputopo.conf"], [The defaults of the site.])

AC_CONFIG_FILES([Makefile])
AC_CONFIG_LINKS([data/samples/grace.tar.gz:data/samples/grace.tar.gz
                 data/samples/server.tar.gz:data/samples/server.tar.gz
                 data/samples/workstation.tar.gz:data/samples/workstation.tar.gz])
AC_OUTPUT

AC_MSG_NOTICE([Slurm plugin: $have_slurm; unit tests (Check): $have_check; cuda.h: ${cuda_include:-no}; nvml.h: ${nvml_include:-no}; nvcc: ${NVCC:-no}])
