libinternal_la_SOURCES += \
	core/arguments.c core/arguments.h core/backend.h core/binding.c core/binding.h core/bits.h \
	core/call.h core/context.c core/context.h core/dtype.c core/dtype.h core/entry.c \
	core/flat.c core/flat.h core/invoke.c core/number.c core/number.h \
	core/operands.c core/operations.h core/overlap.c core/overlap.h core/request.h \
	core/signature.h core/signatures.c core/staging.c core/view.c core/view.h
