libharness_la_SOURCES += \
	harness/check/reproductions.c harness/command/snippet.c harness/command/snippet.h \
	harness/reproduce/checks.c harness/reproduce/inputs.c harness/reproduce/literals.c \
	harness/reproduce/literals.h harness/reproduce/program.h harness/reproduce/reproduce.c \
	harness/reproduce/reproduce.h harness/reproduce/spellings.c harness/reproduce/spellings.h

nobase_dist_pkgdata_DATA += \
	ports/spellings/array-api.txt ports/spellings/common.txt ports/spellings/jax.txt \
	ports/spellings/mlx.txt ports/spellings/numpy.txt ports/spellings/onnxruntime.txt \
	ports/spellings/paddle.txt ports/spellings/python.txt ports/spellings/tinygrad.txt \
	ports/spellings/torch.txt
