# The playground's rules. tools/playground runs them in a configured folder, whose Makefile lists
# the sources, once it has unpacked the libraries there.
include Makefile

here = tools/page/playground
wasm_cc = clang --target=wasm32-wasi -msign-ext -mnontrapping-fptoint
libraries = -isystem libraries/jansson/src -isystem libraries/libyaml/include -isystem libraries/zlib

# What starts other programs, or marks work.
native_only = tools/grade/% tools/record/% grade_scripts.c sim/base/process.c \
	sim/base/temp_folder.c tools/sweep/slurm.c $(addprefix tools/cachesim/,csim.c grade.c quiz.c)
own_sources = tools/cachesim/playground_catalogue.c $(here)/wasi/posix.c \
	$(filter-out $(native_only),$(filter %.c, \
	$(libengine_la_SOURCES) $(nodist_libengine_la_SOURCES) $(libtools_a_SOURCES) \
	$(nodist_libtools_a_SOURCES) $(cachesim_SOURCES)))
library_sources = $(wildcard libraries/jansson/src/*.c) \
	$(patsubst %,libraries/libyaml/src/%.c,api parser reader scanner) \
	$(patsubst %,libraries/zlib/%.c,adler32 crc32 deflate inffast inflate inftrees trees zutil)
own_objects = $(own_sources:%.c=wasm/%.o)
library_objects = $(library_sources:%.c=wasm/%.o)

# Only what every reference of a trace passes through is worth the compiler's time.
optimize = -O0
$(addprefix wasm/,$(addsuffix /%,sim/base sim/cache sim/coherence sim/gpu sim/machine sim/observe \
	sim/run sim/trace libraries/zlib)): optimize = -O2

$(own_objects): flags = -std=c11 -ffp-contract=off $(DEFS) -I. \
	$(filter -D% -I$(srcdir)/%,$(AM_CPPFLAGS)) \
	-Werror=implicit-function-declaration -I$(srcdir)/$(here)/wasi -include posix.h
wasm/libraries/jansson/%: flags = -w -DHAVE_STDINT_H -DHAVE_UNISTD_H
wasm/libraries/libyaml/%: flags = -w -DYAML_VERSION_STRING='""' -DYAML_VERSION_MAJOR=0 \
	-DYAML_VERSION_MINOR=0 -DYAML_VERSION_PATCH=0
wasm/libraries/zlib/%: flags = -w

wasm/%.o: %.c $(here)/wasm.mk | config.h
	mkdir -p $(@D)
	$(wasm_cc) $(optimize) $(libraries) $(flags) -MMD -MP -c -o $@ $<
-include $(own_objects:.o=.d)

# The stack is as large as Linux gives, and lies first so that an overflow traps.
cachesim.wasm: $(own_objects) $(library_objects)
	$(wasm_cc) -o $@ $^ -Wl,--strip-all,--stack-first,-z,stack-size=8388608,--max-memory=2147483648 \
		-Wl,--export=playground_catalogue -lwasi-emulated-signal -lwasi-emulated-getpid

playground.html: cachesim.wasm $(here)/assemble $(wildcard $(srcdir)/$(here)/*/*) \
		tools/page/web/page.css tools/page/web/dom.js $(samples)
	$(srcdir)/$(here)/assemble $(srcdir) >$@.part && mv $@.part $@
