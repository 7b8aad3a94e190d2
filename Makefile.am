ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -I$(srcdir)/sim -I$(srcdir)/tools -I$(srcdir)/tests \
	-D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_DARWIN_C_SOURCE \
	-D_FILE_OFFSET_BITS=64 -DCS_DATA_FOLDER='"$(pkgdatadir)"' -DCS_TOOL_FOLDER='"$(pkglibexecdir)"' \
	$(YAML_CFLAGS) $(ZLIB_CFLAGS) $(JANSSON_CFLAGS) $(LIBDW_CFLAGS) $(CHECK_CFLAGS)
# Fused multiply-adds would make results differ from one processor to another.
AM_CFLAGS = -std=c11 -ffp-contract=off -pthread -fvisibility=hidden $(WARNINGS)

include sim/cache/replacement/table.am
include sim/cache/prefetch/table.am

# Enough to run a machine whose config has been read.
machine_sources = $(policies) $(prefetchers) \
	sim/base/array.c sim/base/error.c sim/base/hash_map.c sim/base/number.c \
	sim/base/short_string.c sim/cache/cache.c sim/cache/lru_tags.c sim/cache/shadow_tags.c \
	sim/cache/stream_buffers.c sim/cache/tag_hash_table.c sim/coherence/directory.c \
	sim/coherence/directory_messages.c sim/coherence/network.c sim/coherence/protocol.c \
	sim/coherence/snoop_filter.c sim/config/field_reader.c sim/config/gpu.c \
	sim/config/hierarchy.c sim/config/protocol_table.c sim/config/schema.c sim/config/time.c \
	sim/machine/access.c sim/machine/access_log.c sim/machine/clocks.c \
	sim/machine/coherence_controller.c sim/machine/coherence_transaction.c \
	sim/machine/counters.c sim/machine/eviction.c sim/machine/fast/batched_misses.c \
	sim/machine/fast/effects.c sim/machine/fast/eligibility.c sim/machine/fast/hit_filter.c \
	sim/machine/fast/plain_path.c sim/machine/fast/record_loop.c sim/machine/fast/replay.c \
	sim/machine/fast/safe_misses.c sim/machine/fast/single_core.c sim/machine/feed.c \
	sim/machine/inclusion.c sim/machine/inspect.c sim/machine/machine.c \
	sim/machine/maintenance.c sim/machine/prefetch.c sim/machine/reference.c \
	sim/machine/time_model.c sim/machine/victim_cache.c sim/machine/page_table.c \
	sim/machine/inspect_pages.c sim/machine/translation.c sim/machine/fast/recent_pages.c \
	sim/machine/fast/timed_lru.c sim/machine/translation_setup.c

# All that the installed library needs. No header is listed anywhere: dist-hook finds them.
noinst_LTLIBRARIES = libengine.la
libengine_la_SOURCES = $(machine_sources) \
	sim/api.c sim/base/amount.c sim/base/csv.c sim/base/encoding.c sim/base/file.c \
	sim/base/gzip_writer.c sim/base/kept_pipes.c sim/base/output_file.c sim/base/process.c \
	sim/base/temp_folder.c \
	sim/base/text_buffer.c sim/base/thread_pool.c sim/base/word_list.c sim/config/builtin.c \
	sim/config/common_keys.c sim/config/virtual.c \
	sim/config/caches.c sim/config/coherence.c sim/config/host_caches.c sim/config/machine.c \
	sim/config/override.c sim/config/sweep/axis.c sim/config/sweep/plan.c \
	sim/config/sweep/values.c sim/config/yaml_parser.c sim/config/yaml_tree.c \
	sim/machine/fast/sweep_lru_stacks.c sim/machine/fast/sweep_stack_array.c \
	sim/observe/attribution.c sim/observe/contended_lines.c sim/observe/data_versions.c \
	sim/observe/miss_classes.c sim/observe/sharing_classes.c sim/observe/timeline.c \
	sim/observe/conflict_windows.c sim/observe/locality_probe.c \
	sim/observe/shifted_lines.c sim/observe/site_patterns.c \
	sim/observe/value_check.c sim/run/driver.c sim/run/many_machines.c sim/run/model_check.c \
	sim/run/one_machine.c sim/run/opt_pass.c sim/run/reuse_distance.c sim/trace/byte_source.c \
	sim/trace/chunker.c sim/trace/compression.c sim/trace/decode.c sim/trace/decode_avx2.c \
	sim/trace/decode_scalar.c \
	sim/trace/detect/advice.c sim/trace/detect/column_guess.c sim/trace/detect/column_profile.c \
	sim/trace/detect/detect.c sim/trace/detect/refusal.c sim/trace/detect/review.c \
	sim/trace/detect/second_reading.c sim/trace/dialect.c sim/trace/format.c \
	sim/trace/formats/art.c sim/trace/formats/champsim.c sim/trace/formats/colon.c \
	sim/trace/formats/columns.c sim/trace/formats/csv.c sim/trace/formats/din.c \
	sim/trace/formats/dramsim.c sim/trace/formats/drcachesim.c sim/trace/formats/jhu.c \
	sim/trace/formats/lackey.c sim/trace/formats/pin.c sim/trace/formats/plain.c \
	sim/trace/formats/side.c sim/trace/input_files.c sim/trace/line_parser.c \
	sim/trace/merged_traces.c sim/trace/read_ahead.c sim/trace/reader.c \
	sim/trace/recorded/container.c sim/trace/recorded/cuda_as_references.c \
	sim/trace/recorded/cuda_launches.c sim/trace/recorded/reader.c \
	sim/trace/recorded/reference_encoding.c sim/trace/recorded/symbols.c \
	sim/trace/recorded/symbol_encoding.c \
	sim/trace/recorded/stretch_reader.c sim/trace/recorded/stretch_writer.c \
	sim/trace/recorded/stretches.c sim/trace/recorded/fetch_filter.c \
	sim/trace/recorded/warp_encoding.c sim/trace/spool.c sim/trace/statistics.c \
	sim/trace/warmup_and_limit.c
nodist_libengine_la_SOURCES = builtin_files.c policy_table.c prefetcher_table.c
libengine_la_LIBADD = $(YAML_LIBS) $(ZLIB_LIBS) $(CODEC_LIBS) -lm

lib_LTLIBRARIES = libcachesim.la
libcachesim_la_SOURCES =
libcachesim_la_LIBADD = libengine.la
libcachesim_la_LDFLAGS = -version-info 1:0:1 -no-undefined
if VERSION_SCRIPT
libcachesim_la_LDFLAGS += -Wl,--version-script=$(srcdir)/sim/cachesim.map
endif
EXTRA_libcachesim_la_DEPENDENCIES = sim/cachesim.map
include_HEADERS = sim/cachesim.h
pkgconfig_DATA = cachesim.pc

# The rest, but for the commands' own files.
noinst_LIBRARIES = libtools.a
libtools_a_SOURCES = \
	sim/gpu/coalescer.c sim/gpu/memory_system.c sim/gpu/occupancy.c sim/gpu/scheduler.c \
	sim/gpu/estimate.c sim/gpu/sample.c sim/gpu/sectors.c sim/gpu/tally.c sim/gpu/turns.c \
	sim/report/gpu/nsight.c \
	sim/report/attribution.c sim/report/cache_contents.c sim/report/coherence_text.c \
	sim/report/contended_lines.c sim/report/csv.c sim/report/gpu/advice.c \
	sim/report/gpu/attribution.c sim/report/gpu/result.c sim/report/gpu/text.c \
	sim/report/json.c sim/report/notes.c sim/report/result.c \
	sim/report/reuse_and_working_set.c sim/report/run_description.c sim/report/site_totals.c \
	sim/report/attribution_tables.c sim/report/short_names.c \
	sim/report/sweep/csv.c sim/report/sweep/results.c sim/report/sweep/shard.c \
	sim/report/sweep/text.c sim/report/table.c sim/report/text.c sim/report/totals.c \
	sim/report/virtual_memory.c \
	tools/cli/console.c \
	tools/cli/file_kind.c tools/cli/outputs.c \
	tools/cli/inputs.c tools/cli/options.c tools/sweep/digest.c tools/sweep/runner.c \
	tools/sweep/slurm.c tools/cli/screen.c sim/report/annotation.c sim/report/callgrind.c \
	sim/report/profile.c sim/report/source_lines.c sim/report/diff/matching.c \
	sim/report/diff/result.c sim/report/diff/summary.c sim/report/diff/tables.c
nodist_libtools_a_SOURCES =
internals = libtools.a libengine.la $(JANSSON_LIBS) $(LIBDW_LIBS) $(ARCHIVE_LIBS)

bin_PROGRAMS = cachesim
cachesim_SOURCES = \
	tools/cachesim/calc.c tools/cachesim/config.c tools/cachesim/convert.c \
	tools/cachesim/csim.c tools/cachesim/grade.c tools/cachesim/info.c tools/cachesim/main.c \
	tools/cachesim/quiz.c tools/cachesim/reuse.c tools/cachesim/run.c \
	tools/cachesim/run_gpu.c tools/cachesim/split.c tools/cachesim/steps.c \
	tools/cachesim/sweep.c tools/cachesim/verify.c tools/cachesim/run_profile.c \
	tools/cachesim/run_screen.c \
	tools/cachesim/diff.c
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
	configs/2way.yaml configs/cachegrind.yaml configs/cc-numa.yaml configs/dancehall.yaml configs/desktop.yaml \
	configs/direct.yaml configs/fully-associative.yaml configs/shared-l2.yaml configs/smp.yaml \
	configs/timed-bus.yaml configs/cortex-a72.yaml configs/skylake.yaml configs/zen2.yaml \
	configs/write-back.yaml configs/write-through.yaml configs/gpus/a100.yaml \
	configs/gpus/fermi.yaml configs/gpus/h100.yaml configs/gpus/t4.yaml
protocols = \
	configs/protocols/dragon.yaml configs/protocols/firefly.yaml configs/protocols/mesi.yaml \
	configs/protocols/mesif.yaml configs/protocols/mi.yaml configs/protocols/moesi.yaml \
	configs/protocols/mosi.yaml configs/protocols/msi.yaml \
	configs/protocols/wt-invalidate.yaml configs/protocols/wt-update.yaml
samples = traces/sample.txt
nobase_dist_pkgdata_DATA = $(machines) $(protocols) $(samples)
dist_man_MANS = \
	man/cachesim-assignment.5 man/cachesim-calc.1 man/cachesim-config.5 \
	man/cachesim-counting.7 man/cachesim-csim.1 man/cachesim-cuda.7 man/cachesim-grade.1 \
	man/cachesim-pages.7 man/cachesim-protocol.5 man/cachesim-quiz.1 man/cachesim-record.1 \
	man/cachesim-reuse.1 man/cachesim-split.1 man/cachesim-steps.1 man/cachesim-sweep.1 \
	man/cachesim-diff.1 man/cachesim-findings.7 man/cachesim-gpu-time.7 man/cachesim-hazards.7 \
	man/cachesim-scale.1 man/cachesim-time.7 man/cachesim-trace.5 man/cachesim-virtual.7 \
	man/cachesim.1 man/libcachesim.3
nobase_dist_doc_DATA = README.md docs/architecture.md docs/grading.md docs/performance.md \
	docs/picture.png docs/pictures.md docs/tutorial.md docs/validation.md examples/walk.c \
	examples/policy.c

# man looks beside each folder of PATH, so the manual works without installing.
all-local:
	@for page in $(dist_man_MANS); do \
		folder=share/man/man$${page##*.}; \
		test -e $$folder/$${page#man/} || \
			{ $(MKDIR_P) $$folder && ln -sf '$(abs_srcdir)'/$$page $$folder; } || exit; \
	done
clean-local:
	rm -rf share

embed = $(AM_V_GEN)$(SHELL) $(srcdir)/build-aux/embed
builtin_files.c: $(machines) $(protocols) build-aux/embed Makefile
	$(embed) cs_builtin_files $(srcdir) $(machines) $(protocols) >$@.part && mv $@.part $@

table = $(AM_V_GEN)$(SHELL) $(srcdir)/build-aux/table
policy_table.c: build-aux/table Makefile
	$(table) policy cachesim_policy cache/replacement/policy.h $(policies) >$@.part && mv $@.part $@
prefetcher_table.c: build-aux/table Makefile
	$(table) prefetcher cs_prefetcher cache/prefetch/prefetcher.h $(prefetchers) >$@.part && \
	mv $@.part $@

CLEANFILES = $(nodist_libengine_la_SOURCES) $(nodist_libtools_a_SOURCES)
EXTRA_DIST = build-aux/embed build-aux/table sim/cachesim.map tools/cachesim/completion.bash \
	tools/run tools/check tools/scripts tests/cli/lib.bash tests/cli/cuda.bash tests/grade/lib.bash $(cli_tests) \
	tests/unit.sh tests/grade/class.bash tests/cli/timed_bus.awk tests/fixtures tests/programs docs
dist-hook:
	(cd $(srcdir) && find sim tools tests -name node_modules -prune -o -name '*.h' -print | \
		tar -cf - -T -) | (cd $(distdir) && chmod -R u+w . && tar -xf -)

tests_unit_SOURCES = \
	tests/api_test.c tests/base_test.c tests/coherence_test.c tests/decode_test.c \
	tests/detect_test.c tests/replay_test.c tests/policy_test.c tests/processors_test.c \
	tests/engine_test.c tests/fast_test.c tests/gpu_test.c tests/gpu_launch_test.c \
	tests/grade/class_test.c tests/grade/figures_test.c tests/grade/grade_test.c \
	tests/expect_counts.c tests/feature_pairs.c tests/interplay_test.c tests/model_test.c \
	tests/random_case.c \
	tests/model/access.c tests/model/classes.c tests/model/directory.c tests/model/inclusion.c \
	tests/model/lines.c tests/model/prefetch.c tests/model/protocol.c tests/model/run.c \
	tests/model/translation.c \
	tests/harness.c tests/recorded_test.c tests/reuse_test.c tests/sweep_test.c \
	tests/stretches_test.c tests/tester_test.c tests/tutor/calc_test.c tests/tutor/geometry_test.c \
	tests/tutor/sequence_test.c tests/time_test.c tests/verify_test.c tests/compression_test.c
tests_unit_LDADD = $(internals) $(CHECK_LIBS)
cli_tests = \
	tests/cli/coherence.sh tests/cli/config.sh tests/cli/cuda.sh tests/cli/gpu.sh \
	tests/cli/host.sh tests/cli/install.sh tests/cli/interrupt.sh tests/cli/lessons.sh \
	tests/cli/limits.sh tests/cli/manual.sh tests/cli/pages.sh tests/cli/record.sh \
	tests/cli/binary_reports.sh tests/cli/released.sh tests/cli/reuse.sh tests/cli/run.sh tests/cli/slurm.sh \
	tests/cli/sweep.sh tests/cli/traces.sh tests/cli/columns.sh tests/grade/examples.sh tests/grade/platforms.sh \
	tests/cli/openmp.sh tests/cli/scale.sh tests/cli/time.sh tests/cli/outputs.sh tests/cli/pipes.sh \
	tests/grade/archives.sh tests/grade/class.sh tests/grade/figures.sh tests/grade/rosters.sh \
	tests/grade/programs.sh tests/grade/quiz.sh tests/tutor/calc.sh tests/tutor/coherence.sh \
	tests/tutor/published.sh tests/tutor/split.sh tests/tutor/steps.sh \
	tests/tutor/grammar.sh tests/tutor/numbers.sh tests/tutor/tutorial.sh \
	tests/cli/findings.sh tests/cli/names.sh tests/cli/attribution.sh tests/cli/diff.sh \
	tests/tutor/answers.sh tests/cli/cuda_build.sh tests/cli/cuda_hazards.sh tests/cli/cuda_host.sh \
	tests/cli/cuda_ptxas.sh tests/cli/cuda_sizes.sh tests/cli/cuda_times.sh tests/cli/virtual.sh
check_PROGRAMS =
if HAVE_CHECK
check_PROGRAMS += tests/unit
unit_tests = tests/unit.sh
endif
TESTS = $(unit_tests) $(cli_tests)
TEST_EXTENSIONS = .sh
AM_TESTS_ENVIRONMENT = export CACHESIM_BUILD='$(abs_builddir)' CACHESIM_SOURCE='$(abs_srcdir)';
SH_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh

# BENCHMARKS=run picks one.
BENCHMARKS = run coherence virtual release findings record binary scale pairs cuda sweep grade
bench: all
	set -e; for name in $(BENCHMARKS); do \
		CACHESIM_BUILD='$(abs_builddir)' $(srcdir)/tools/scripts/bench/$$name.sh; done
.PHONY: bench

include sim/findings/build.am
include tools/tutor/build.am
include tools/page/build.am
include tools/record/build.am
include tools/grade/build.am
include tests/fuzz/build.am
