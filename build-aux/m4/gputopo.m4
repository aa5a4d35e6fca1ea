# GPUTOPO_LAZY_LIBRARY(PREFIX, PKG-CONFIG NAME, LEAST VERSION, SONAME)
#
# A library that we compile against and load with dlopen on first use. Its directory is recorded
# when it is not one of the system's, where a linked library would get an rpath.
AC_DEFUN([GPUTOPO_LAZY_LIBRARY], [
  PKG_CHECK_MODULES([$1], [$2 >= $3], [AC_DEFINE([HAVE_$1], [1], [Whether the headers of $2 were found.])], [
    AS_IF([test "$enable_programs" = yes],
      [AC_MSG_ERROR([the programs need pkg-config and the headers of $2 $3 or later; --disable-programs builds the library without them])])])
  # Their headers are not held to our warnings.
  $1_CFLAGS=`echo " ${$1_CFLAGS}" | sed 's/ -I/ -isystem /g'`
  lazy_directory=`${PKG_CONFIG:-false} --variable=libdir $2 2>/dev/null`
  AS_CASE([$lazy_directory], [/lib|/lib64|/lib/*-linux-*|/usr/lib|/usr/lib64|/usr/lib/*-linux-*], [lazy_directory=])
  AC_SUBST([$1_RPATH], [${lazy_directory:+-R$lazy_directory}])
  AC_DEFINE([$1_SONAME], ["$4"], [The file name of $2.])
  AC_DEFINE_UNQUOTED([$1_DIRECTORY], ["$lazy_directory"], [Where $2 is, or nothing for the system's places.])
])

# GPUTOPO_FIND_HEADER(VARIABLE, HEADER, DIRECTORIES)
AC_DEFUN([GPUTOPO_FIND_HEADER], [
  AC_MSG_CHECKING([for $2])
  $1=
  for directory in $3; do
    AS_IF([test -f "$directory/$2"], [$1=$directory; break])
  done
  AC_MSG_RESULT([${$1:-no}])
  AC_SUBST([$1])
])

# The Toolkit is never needed. Where it is, the build checks our declarations against its headers.
AC_DEFUN([GPUTOPO_CUDA_TOOLKIT], [
  AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda=DIR], [the CUDA Toolkit to check against (default: search)])])
  AC_ARG_WITH([nvml], [AS_HELP_STRING([--with-nvml=DIR], [a prefix with nvml.h (default: the Toolkit)])])
  AC_ARG_VAR([NVCC], [NVIDIA's compiler, for the tests])

  AS_CASE([$with_cuda],
    [no], [cuda_roots= NVCC=],
    [""|yes], [
      AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:$CUDA_HOME/bin:/usr/local/cuda/bin])
      cuda_roots="$CUDA_HOME ${NVCC:+${NVCC%/*}/..} /usr/local/cuda"],
    [cuda_roots=$with_cuda
     AC_PATH_PROG([NVCC], [nvcc], [], [$with_cuda/bin])])

  cuda_places= nvml_places=
  for root in $cuda_roots; do
    cuda_places="$cuda_places $root/include $root/targets/*/include"
  done
  AS_CASE([$with_nvml], [no], [], [""|yes], [nvml_places=$cuda_places],
    [nvml_places="$with_nvml/include $with_nvml/targets/*/include"])
  GPUTOPO_FIND_HEADER([cuda_include], [cuda.h], [$cuda_places])
  GPUTOPO_FIND_HEADER([nvml_include], [nvml.h], [$nvml_places])

  AS_IF([test "${with_cuda:-no}" != no && test -z "$cuda_include"], [AC_MSG_ERROR([--with-cuda: no cuda.h])])
  AS_IF([test "${with_nvml:-no}" != no && test -z "$nvml_include"], [AC_MSG_ERROR([--with-nvml: no nvml.h])])

  # The checks name things that only version 13 has.
  AS_IF([test -n "$cuda_include" && ! grep -Eq 'define CUDA_VERSION +(1@<:@3-9@:>@|@<:@2-9@:>@@<:@0-9@:>@)@<:@0-9@:>@{3}$' "$cuda_include/cuda.h"],
    [AC_MSG_NOTICE([cuda.h is older than 13.0, so it is not checked against]); cuda_include=])
  AS_IF([test -n "$nvml_include" && ! grep -q NVML_FI_DEV_C2C_LINK_GET_MAX_BW "$nvml_include/nvml.h"],
    [AC_MSG_NOTICE([nvml.h is older than 12.2, so it is not checked against]); nvml_include=])

  AS_IF([test -z "$cuda_include" || test "$cross_compiling$enable_static" != noyes], [NVCC=])
  AS_IF([test -n "$NVCC"], [
    AC_MSG_CHECKING([whether nvcc works with this compiler])
    echo 'int main() { return 0; }' >conftest.cu
    AS_IF(["$NVCC" -c conftest.cu -o conftest.o >&AS_MESSAGE_LOG_FD 2>&1], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no]); NVCC=])
    rm -f conftest.cu conftest.o])

  AM_CONDITIONAL([HAVE_CUDA_H], [test -n "$cuda_include"])
  AM_CONDITIONAL([HAVE_NVML_H], [test -n "$nvml_include"])
  AM_CONDITIONAL([HAVE_NVCC], [test -n "$NVCC"])
])

# GPUTOPO_SLURM
#
# The plugin is built where Slurm's header is found. It works only with that release of Slurm.
AC_DEFUN([GPUTOPO_SLURM], [
  AC_ARG_WITH([slurm], [AS_HELP_STRING([--with-slurm=DIR], [the prefix of the Slurm to build the plugin for (default: search)])])

  SLURM_CFLAGS= have_slurm=no
  AS_CASE([$with_slurm], [""|yes|no], [], [SLURM_CFLAGS="-isystem $with_slurm/include"])
  AS_IF([test "$with_slurm" != no && test "$enable_shared" = yes], [
    slurm_saved_cppflags=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $SLURM_CFLAGS"
    AC_CHECK_HEADER([slurm/spank.h], [have_slurm=yes])
    CPPFLAGS=$slurm_saved_cppflags])

  dnl The system's own header must not pass for that of the Slurm that was named.
  AS_IF([test -n "$SLURM_CFLAGS" && test ! -f "$with_slurm/include/slurm/spank.h"], [have_slurm=no])
  AS_IF([test "${with_slurm:-no}" != no && test "$have_slurm" = no],
    [AC_MSG_ERROR([--with-slurm: the plugin needs slurm/spank.h and a shared library])])

  AC_SUBST([SLURM_CFLAGS])
  AM_CONDITIONAL([HAVE_SLURM], [test "$have_slurm" = yes])
])

# GPUTOPO_STATIC_RUN
# Links the program statically where that works, which it does not under most sanitizers.
AC_DEFUN([GPUTOPO_STATIC_RUN], [
AC_ARG_ENABLE([static-run], [AS_HELP_STRING([--disable-static-run],
	[build one dynamic program, whose ranks start a little later])])
static_run=no
AS_IF([test "$enable_static_run" != no && test "$enable_static" = yes], [
	AC_MSG_CHECKING([whether a program can be linked statically])
	saved_LDFLAGS=$LDFLAGS
	LDFLAGS="$LDFLAGS -static -Wl,--wrap=dlopen"
	AS_CASE([$CFLAGS], [*-fsanitize=*], [], [AC_LINK_IFELSE([AC_LANG_PROGRAM([], [])], [static_run=yes])])
	LDFLAGS=$saved_LDFLAGS
	AC_MSG_RESULT([$static_run])])
AS_IF([test "$enable_static_run,$static_run" = yes,no],
	[AC_MSG_ERROR([--enable-static-run needs static libraries, and the static C library])])
AM_CONDITIONAL([STATIC_RUN], [test "$static_run" = yes])
])
