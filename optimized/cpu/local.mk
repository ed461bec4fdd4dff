libinternal_la_SOURCES += \
	optimized/casts.h optimized/expressions.h optimized/formula.c optimized/formula.h \
	optimized/routes.c optimized/cpu/apply.c optimized/cpu/axes.c optimized/cpu/axes.h \
	optimized/cpu/backend.c optimized/cpu/bands.c optimized/cpu/bounds.c optimized/cpu/cells.c \
	optimized/cpu/cpu.h optimized/cpu/cursor.c optimized/cpu/cursor.h optimized/cpu/elementwise.c \
	optimized/cpu/grids.c optimized/cpu/index_fill.c optimized/cpu/indexing.c optimized/cpu/job.h \
	optimized/cpu/lines.c optimized/cpu/lines.h optimized/cpu/map.c optimized/cpu/offsets.c \
	optimized/cpu/offsets.h optimized/cpu/panels.c optimized/cpu/parallel.c \
	optimized/cpu/parallel.h optimized/cpu/plan.c optimized/cpu/plan.h optimized/cpu/processor.c \
	optimized/cpu/processor.h optimized/cpu/program.c optimized/cpu/program.h \
	optimized/cpu/repeats.c optimized/cpu/select.c optimized/cpu/slices.c optimized/cpu/slices.h \
	optimized/cpu/sum.c optimized/cpu/tiles.c optimized/cpu/rows/add.h \
	optimized/cpu/rows/conversions.h optimized/cpu/rows/indexed.c optimized/cpu/rows/indexed.h \
	optimized/cpu/rows/loops.h optimized/cpu/rows/loops_template.h optimized/cpu/rows/portable.c \
	optimized/cpu/rows/prefetch.h optimized/cpu/rows/rows.h optimized/cpu/rows/scalar_template.h \
	optimized/cpu/rows/spans.h optimized/cpu/rows/table.h optimized/cpu/rows/template.h \
	optimized/cpu/rows/vector.h optimized/cpu/rows/vector_template.h

if AARCH64
libinternal_la_SOURCES += optimized/cpu/rows/neon.c
endif

# Only the row kernels are compiled for an instruction set, and backend.c picks them at run time.
if X86_64
noinst_LTLIBRARIES += libavx2.la
libavx2_la_SOURCES = optimized/cpu/rows/avx2.c
libavx2_la_CFLAGS = $(AM_CFLAGS) -mavx2 -mf16c
libinternal_la_LIBADD += libavx2.la

noinst_LTLIBRARIES += libavx512.la
libavx512_la_SOURCES = optimized/cpu/rows/avx512.c
libavx512_la_CFLAGS = $(AM_CFLAGS) -mavx512f -mavx512bw -mavx512dq -mavx512vl -mf16c \
	-mprefer-vector-width=512
libinternal_la_LIBADD += libavx512.la
endif
