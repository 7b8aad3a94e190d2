ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -I$(srcdir)/sim -I$(srcdir)/tools -I$(srcdir)/tests \
	-D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_DARWIN_C_SOURCE \
	-D_FILE_OFFSET_BITS=64 -DCS_DATA_FOLDER='"$(pkgdatadir)"' \
	$(YAML_CFLAGS) $(ZLIB_CFLAGS) $(JANSSON_CFLAGS) $(CHECK_CFLAGS)
# Fused multiply-adds would make results differ from one processor to another.
AM_CFLAGS = -std=c11 -ffp-contract=off -pthread -fvisibility=hidden $(WARNINGS)

# The machine and its config: all that the installed library needs.
noinst_LTLIBRARIES = libengine.la
libengine_la_SOURCES = \
	sim/api.c \
	sim/base/bits.h sim/base/error.c sim/base/error.h sim/base/file.c sim/base/file.h \
	sim/base/map.c sim/base/map.h sim/base/number.c sim/base/number.h sim/base/random.h \
	sim/base/text.c sim/base/text.h sim/base/words.c sim/base/words.h \
	sim/cache/cache.c sim/cache/cache.h sim/cache/index.c sim/cache/index.h sim/cache/prints.h \
	sim/cache/replacement/lfu.c sim/cache/replacement/lfu_aging.c sim/cache/replacement/lru.c \
	sim/cache/replacement/opt.c sim/cache/replacement/packed.h sim/cache/replacement/plru.c \
	sim/cache/replacement/policy.h sim/cache/replacement/queue.h \
	sim/cache/replacement/random.c sim/cache/shadow.c sim/cache/shadow.h sim/cache/streams.c \
	sim/cache/streams.h \
	sim/cachesim.h \
	sim/coherence/bus.c sim/coherence/bus.h sim/coherence/core_set.h sim/coherence/directory.c \
	sim/coherence/directory.h sim/coherence/messages.c sim/coherence/messages.h \
	sim/coherence/network.c sim/coherence/network.h \
	sim/config/builtin.c sim/config/builtin.h sim/config/caches.c sim/config/coherence.c \
	sim/config/document.c sim/config/document.h sim/config/field.c sim/config/field.h \
	sim/config/hierarchy.c sim/config/machine.c sim/config/machine.h sim/config/node.c \
	sim/config/node.h sim/config/override.c sim/config/override.h sim/config/protocol.c \
	sim/config/protocol.h sim/config/schema.c sim/config/sections.h \
	sim/machine/access.c sim/machine/agent.c sim/machine/cascade.c sim/machine/cascade.h \
	sim/machine/counters.c sim/machine/counters.h sim/machine/engine.h sim/machine/event.h \
	sim/machine/evict.c sim/machine/extras.c sim/machine/feed.c sim/machine/machine.c \
	sim/machine/machine.h sim/machine/paths.c sim/machine/transaction.c sim/machine/upkeep.c \
	sim/trace/encoding.c sim/trace/encoding.h sim/trace/ref.h
nodist_libengine_la_SOURCES = builtin_files.c
libengine_la_LIBADD = $(YAML_LIBS)

lib_LTLIBRARIES = libcachesim.la
libcachesim_la_SOURCES =
libcachesim_la_LIBADD = libengine.la
libcachesim_la_LDFLAGS = -version-info 0:0:0 -no-undefined
if VERSION_SCRIPT
libcachesim_la_LDFLAGS += -Wl,--version-script=$(srcdir)/sim/cachesim.map
endif
EXTRA_libcachesim_la_DEPENDENCIES = sim/cachesim.map
include_HEADERS = sim/cachesim.h
pkgconfig_DATA = cachesim.pc

# Traces, analyses and reports, for the programs.
noinst_LIBRARIES = libtools.a
libtools_a_SOURCES = \
	sim/analysis/attribution.c sim/analysis/attribution.h sim/analysis/checker.c \
	sim/analysis/checker.h sim/analysis/classify.c sim/analysis/classify.h \
	sim/analysis/contention.c sim/analysis/contention.h sim/analysis/foresight.c \
	sim/analysis/foresight.h sim/analysis/run.c sim/analysis/run.h sim/analysis/sharing.c \
	sim/analysis/sharing.h sim/analysis/simulation.c sim/analysis/simulation.h \
	sim/analysis/verify.c sim/analysis/verify.h sim/analysis/versions.c \
	sim/analysis/versions.h \
	sim/report/blame.c sim/report/coherence_text.c sim/report/contention.c \
	sim/report/contents.c sim/report/describe.c sim/report/json.c sim/report/json.h \
	sim/report/report.h sim/report/run_data.c sim/report/run_text.c sim/report/table.c \
	sim/report/table.h \
	sim/trace/census.c sim/trace/census.h sim/trace/chunker.c sim/trace/chunker.h \
	sim/trace/codec.c sim/trace/codec.h sim/trace/decode.c sim/trace/decode.h \
	sim/trace/detect.c sim/trace/detect.h sim/trace/format.c sim/trace/format.h \
	sim/trace/formats/art.c sim/trace/formats/champsim.c sim/trace/formats/csv.c \
	sim/trace/formats/din.c sim/trace/formats/jhu.c sim/trace/formats/lackey.c \
	sim/trace/formats/plain.c sim/trace/formats/side.c sim/trace/line.c sim/trace/line.h \
	sim/trace/output.c sim/trace/output.h sim/trace/pipeline.c sim/trace/pipeline.h \
	sim/trace/reader.c sim/trace/reader.h sim/trace/recorded/block.c \
	sim/trace/recorded/block.h sim/trace/recorded/recording.c sim/trace/recorded/recording.h \
	sim/trace/recorded/references.c sim/trace/recorded/references.h \
	sim/trace/recorded/symbols.c sim/trace/recorded/symbols.h sim/trace/source.c \
	sim/trace/source.h sim/trace/stream.c sim/trace/stream.h sim/trace/vector.c \
	sim/trace/window.c sim/trace/window.h
internals = libtools.a libengine.la $(ZLIB_LIBS) $(CODEC_LIBS) $(JANSSON_LIBS) -lm

bin_PROGRAMS = cachesim
cachesim_SOURCES = \
	tools/cachesim/commands.h tools/cachesim/config.c tools/cachesim/console.c \
	tools/cachesim/console.h tools/cachesim/convert.c tools/cachesim/info.c \
	tools/cachesim/inputs.c tools/cachesim/inputs.h tools/cachesim/main.c \
	tools/cachesim/options.c tools/cachesim/options.h tools/cachesim/run.c \
	tools/cachesim/verify.c
cachesim_LDADD = $(internals)
if STANDALONE
cachesim_LDFLAGS = -all-static
endif

# Bash looks for a completion by the name of its command, which --program-prefix changes.
completions = $(datadir)/bash-completion/completions
installed_name = $$(echo cachesim | sed '$(transform)')
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(completions)'
	name=$(installed_name) && sed "/^complete /s/cachesim\$$/$$name/" \
		$(srcdir)/tools/cachesim/completion.bash >'$(DESTDIR)$(completions)'/"$$name"
uninstall-local:
	rm -f '$(DESTDIR)$(completions)'/"$(installed_name)"

machines = \
	configs/2way.yaml configs/cc-numa.yaml configs/dancehall.yaml configs/desktop.yaml \
	configs/direct.yaml configs/fully-associative.yaml configs/shared-l2.yaml configs/smp.yaml \
	configs/write-back.yaml configs/write-through.yaml
protocols = \
	configs/protocols/dragon.yaml configs/protocols/firefly.yaml configs/protocols/mesi.yaml \
	configs/protocols/mesif.yaml configs/protocols/mi.yaml configs/protocols/moesi.yaml \
	configs/protocols/mosi.yaml configs/protocols/msi.yaml \
	configs/protocols/wt-invalidate.yaml configs/protocols/wt-update.yaml
samples = traces/sample.txt
nobase_dist_pkgdata_DATA = $(machines) $(protocols) $(samples)
dist_man_MANS = \
	man/cachesim-config.5 man/cachesim-counting.7 man/cachesim-protocol.5 \
	man/cachesim-record.1 man/cachesim-trace.5 man/cachesim.1 man/libcachesim.3
nobase_dist_doc_DATA = README.md docs/architecture.md docs/grading.md docs/performance.md \
	docs/picture.png docs/pictures.md docs/tutorial.md docs/validation.md examples/walk.c

# man looks beside each folder of PATH, so the manual works without installing.
all-local:
	@for page in $(dist_man_MANS); do \
		folder=share/man/man$${page##*.}; \
		test -e $$folder/$${page#man/} || \
			{ $(MKDIR_P) $$folder && ln -sf '$(abs_srcdir)'/$$page $$folder; } || exit; \
	done
clean-local:
	rm -rf share

embedded = $(machines) $(protocols)
builtin_files.c: $(embedded) build-aux/embed Makefile
	$(AM_V_GEN)$(SHELL) $(srcdir)/build-aux/embed cs_builtin_files $(srcdir) $(embedded) \
	>$@.part && mv $@.part $@

CLEANFILES = builtin_files.c
EXTRA_DIST = build-aux/embed sim/cachesim.map tools/cachesim/completion.bash tools/run tools/check \
	tools/setup.sh tools/bench tests/cli/lib.bash $(cli_tests) tests/fixtures docs

tests_unit_SOURCES = \
	tests/api_test.c tests/coherence_test.c tests/decode_test.c tests/engine_test.c \
	tests/harness.c tests/harness.h tests/model.c tests/model.h tests/recorded_test.c \
	tests/tester_test.c tests/verify_test.c
tests_unit_LDADD = $(internals) $(CHECK_LIBS)
cli_tests = \
	tests/cli/coherence.sh tests/cli/config.sh tests/cli/install.sh tests/cli/interrupt.sh \
	tests/cli/lessons.sh tests/cli/limits.sh tests/cli/manual.sh tests/cli/record.sh \
	tests/cli/released.sh tests/cli/run.sh tests/cli/traces.sh
check_PROGRAMS =
if HAVE_CHECK
check_PROGRAMS += tests/unit
endif
TESTS = $(check_PROGRAMS) $(cli_tests)
TEST_EXTENSIONS = .sh
AM_TESTS_ENVIRONMENT = export CACHESIM_BUILD='$(abs_builddir)' CACHESIM_SOURCE='$(abs_srcdir)';
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
SH_LOG_DRIVER = $(LOG_DRIVER)

# BENCHMARKS=run picks one.
BENCHMARKS = run coherence record cuda sweep grade
bench: all
	set -e; for name in $(BENCHMARKS); do \
		CACHESIM_BUILD='$(abs_builddir)' $(srcdir)/tools/bench/$$name.sh; done
.PHONY: bench

include tools/page/build.am
include tools/record/build.am
include tools/record/cuda/build.am
include tools/study/build.am
include tools/tutor/build.am
include tools/grade/build.am
include tests/fuzz/build.am
