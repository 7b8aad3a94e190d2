AC_PREREQ([2.69])
AC_INIT([cachesim], [1.0.0])
AC_CONFIG_SRCDIR([sim/cachesim.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CANONICAL_HOST
AC_PROG_AWK
AC_PROG_CC
: "${AR_FLAGS=cr}"
AC_SUBST([ARFLAGS], [cr])
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_CACHE_CHECK([whether the linker versions symbols], [cs_cv_version_script],
  [given_flags=$LDFLAGS
   LDFLAGS="$LDFLAGS -Wl,--version-script=conftest.map"
   echo 'ALL { global: *; };' >conftest.map
   AC_LINK_IFELSE([AC_LANG_PROGRAM()], [cs_cv_version_script=yes], [cs_cv_version_script=no])
   LDFLAGS=$given_flags])
AM_CONDITIONAL([VERSION_SCRIPT], [test "$cs_cv_version_script" = yes])

dnl A static program can use only the libraries that have an archive, so look for those.
AC_ARG_ENABLE([standalone],
  [AS_HELP_STRING([--enable-standalone], [link cachesim as one static executable])])
AM_CONDITIONAL([STANDALONE], [test "$enable_standalone" = yes])
AS_IF([test "$enable_standalone" = yes], [AC_DEFINE([STANDALONE], [1], [The program is static.])])
given_flags=$LDFLAGS
AS_IF([test "$enable_standalone" = yes], [LDFLAGS="$LDFLAGS -static" PKG_CONFIG="$PKG_CONFIG --static"])

dnl CS_REQUIRE(PREFIX, MODULE, DEBIAN-PACKAGE)
AC_DEFUN([CS_REQUIRE],
  [PKG_CHECK_MODULES([$1], [$2], [], [AC_MSG_ERROR([$2 is missing; on Debian, install $3])])])
CS_REQUIRE([YAML], [yaml-0.1], [libyaml-dev])
CS_REQUIRE([ZLIB], [zlib], [zlib1g-dev])
CS_REQUIRE([JANSSON], [jansson], [libjansson-dev])
PKG_CHECK_MODULES([CHECK], [check >= 0.12], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

dnl CS_OPTIONAL(NAME, MACRO, HEADER, LIBRARY, FUNCTION, PURPOSE)
AC_DEFUN([CS_OPTIONAL],
  [AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [do not use $1 for $6])])
   found=no
   AS_IF([test "$with_$1" != no], [AC_CHECK_HEADER([$3], [AC_CHECK_LIB([$4], [$5], [found=yes])])])
   AS_IF([test "$found" = yes],
     [AC_DEFINE([$2], [1], [Use $1 for $6.]) CODEC_LIBS="$CODEC_LIBS -l$4"],
     [AS_IF([test "$with_$1" = yes], [AC_MSG_ERROR([$1 was asked for, but is missing])])])])
CS_OPTIONAL([isal], [HAVE_ISAL], [isa-l/igzip_lib.h], [isal], [isal_inflate], [faster gzip])
CS_OPTIONAL([zstd], [HAVE_ZSTD], [zstd.h], [zstd], [ZSTD_decompressStream], [.zst traces])
CS_OPTIONAL([lzma], [HAVE_LZMA], [lzma.h], [lzma], [lzma_stream_decoder], [.xz traces])
CS_OPTIONAL([bzip2], [HAVE_BZIP2], [bzlib.h], [bz2], [BZ2_bzDecompress], [.bz2 traces])
AC_SUBST([CODEC_LIBS])

dnl It is loaded when it is needed. A static program links the few parts that read zip and tar, which
dnl need less than pkg-config lists.
AC_ARG_WITH([libarchive],
  [AS_HELP_STRING([--without-libarchive], [do not open students' zip and tar archives])])
have_libarchive=no
given_libs=$LIBS
AS_IF([test "$with_libarchive" != no], [AC_CHECK_HEADER([archive.h],
  [AS_IF([test "$enable_standalone" = yes],
     [AC_CHECK_LIB([archive], [archive_read_support_format_zip_seekable],
        [have_libarchive=yes ARCHIVE_LIBS="-larchive -lnettle -llzma -lzstd -lbz2 -lz"
         AC_DEFINE([LINK_LIBARCHIVE], [1], [Link libarchive, and do not load it.])],
        [], [-lnettle -llzma -lzstd -lbz2 -lz])],
     [LIBS=
      AC_SEARCH_LIBS([dlopen], [dl], [have_libarchive=yes ARCHIVE_LIBS=$LIBS])])])])
LIBS=$given_libs
AS_IF([test "$have_libarchive" = yes],
  [AC_DEFINE([HAVE_LIBARCHIVE], [1], [Open students' archives.])],
  [test "$with_libarchive" = yes],
  [AC_MSG_ERROR([libarchive was asked for, but is missing; on Debian, install libarchive-dev])])
AC_SUBST([ARCHIVE_LIBS])
LDFLAGS=$given_flags

AC_ARG_ENABLE([recorder], [AS_HELP_STRING([--disable-recorder], [leave out record and cc])])
can_record=no
AS_CASE([$host], [x86_64-*-linux-gnu | aarch64-*-linux-gnu], [can_record=yes])
AS_IF([test "$enable_recorder" = yes && test "$can_record" = no],
  [AC_MSG_ERROR([the recorder needs Linux with glibc, on x86-64 or Arm64])])
AS_IF([test "$enable_recorder" = no], [can_record=no])
AM_CONDITIONAL([RECORDER], [test "$can_record" = yes])
AS_IF([test "$can_record" = yes], [AC_DEFINE([HAVE_RECORDER], [1], [Build record and cc.])])

AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])
AC_ARG_WITH([libdw], [AS_HELP_STRING([--without-libdw], [do not name recorded variables])])
have_libdw=no
AS_IF([test "$with_libdw" != no && test "$can_record" = yes],
  [PKG_CHECK_MODULES([LIBDW], [libdw libelf], [have_libdw=yes], [have_libdw=no])])
AS_IF([test "$with_libdw" = yes && test "$have_libdw" = no],
  [AC_MSG_ERROR([libdw was asked for, but is missing; on Debian, install libdw-dev])])
AM_CONDITIONAL([HAVE_LIBDW], [test "$have_libdw" = yes])

dnl A tool is linked as Valgrind's own are: static, with no C library, at the core's address.
AC_ARG_WITH([valgrind],
  [AS_HELP_STRING([--without-valgrind], [do not record programs that cachesim did not build])])
have_valgrind=no
AS_IF([test "$with_valgrind" != no && test "$can_record" = yes],
  [PKG_CHECK_EXISTS([valgrind >= 3.16], [have_valgrind=yes])])
AS_IF([test "$have_valgrind" = yes],
  [arch=`$PKG_CONFIG --variable=arch valgrind`
   VALGRIND_PLATFORM=$arch-linux
   VALGRIND_TOOL_FLAGS="-isystem `$PKG_CONFIG --variable=includedir valgrind` -DVGA_$arch=1"
   VALGRIND_TOOL_FLAGS="$VALGRIND_TOOL_FLAGS -DVGO_linux=1 -DVGP_${arch}_linux=1"
   VALGRIND_TOOL_FLAGS="$VALGRIND_TOOL_FLAGS -DVGPV_${arch}_linux_vanilla=1 -U_FORTIFY_SOURCE"
   VALGRIND_TOOL_FLAGS="$VALGRIND_TOOL_FLAGS -fno-builtin -fno-stack-protector -fno-strict-aliasing"
   VALGRIND_TOOL_LIBS="-static -nodefaultlibs -nostartfiles -u _start -Wl,--build-id=none,--strip-debug"
   VALGRIND_TOOL_LIBS="$VALGRIND_TOOL_LIBS -Wl,-Ttext-segment=`$PKG_CONFIG --variable=valt_load_address valgrind`"
   VALGRIND_TOOL_LIBS="$VALGRIND_TOOL_LIBS `$PKG_CONFIG --libs valgrind` -lgcc-sup-$arch-linux"
   AC_MSG_CHECKING([whether a Valgrind tool can be linked])
   AS_IF([$CC -I$srcdir/tools $VALGRIND_TOOL_FLAGS -o conftest.tool $srcdir/tools/record/binary/tool/*.c \
            $VALGRIND_TOOL_LIBS 2>&AS_MESSAGE_LOG_FD],
     [AC_DEFINE_UNQUOTED([VALGRIND_PLATFORM], ["$VALGRIND_PLATFORM"], [Record any executable.])],
     [have_valgrind=no])
   rm -f conftest.tool
   AC_MSG_RESULT([$have_valgrind])])
AS_IF([test "$with_valgrind" = yes && test "$have_valgrind" = no],
  [AC_MSG_ERROR([Valgrind was asked for, but no tool can be built; on Debian, install valgrind])])
AC_SUBST([VALGRIND_PLATFORM])
AC_SUBST([VALGRIND_TOOL_FLAGS])
AC_SUBST([VALGRIND_TOOL_LIBS])
AM_CONDITIONAL([HAVE_VALGRIND], [test "$have_valgrind" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNINGS="-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes"
WARNINGS="$WARNINGS -Wformat=2 -Wvla -Wundef -Wno-missing-field-initializers"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile cachesim.pc])
AC_OUTPUT
