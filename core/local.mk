libinternal_la_SOURCES += \
	core/apply.c core/arguments.c core/arguments.h core/backend.h core/bits.h core/context.c \
	core/context.h core/copysign.c core/dtype.c core/dtype.h core/flat.c core/flat.h \
	core/index_fill.c core/number.c core/number.h core/overlap.c core/overlap.h core/staging.c \
	core/staging.h core/view.c core/view.h
