nobase_dist_pkgdata_SCRIPTS = ports/create-envs
nobase_dist_pkgdata_DATA += ports/worker.py \
	ports/adapters/common.py ports/adapters/jax_port.py ports/adapters/numpy_port.py \
	ports/adapters/formulas.py ports/adapters/paddle_port.py ports/adapters/torch_idioms.py \
	ports/adapters/torch_port.py ports/adapters/array_api_port.py ports/adapters/mlx_port.py \
	ports/adapters/onnxruntime_port.py ports/adapters/openvino_port.py \
	ports/adapters/opconform_port.py ports/adapters/tinygrad_port.py \
	ports/examples/my_port.c ports/examples/my_port.py ports/examples/write_results.py \
	ports/opconform_worker/__init__.py ports/opconform_worker/arrays.py \
	ports/opconform_worker/functions.py ports/opconform_worker/script.py \
	ports/opconform_worker/hooks.py ports/opconform_worker/idioms.py \
	ports/opconform_worker/invocation.py ports/opconform_worker/options.py \
	ports/opconform_worker/session.py ports/opconform_worker/supervisor.py \
	ports/opconform_worker/kernels.py ports/opconform_worker/timing.py \
	ports/reproduce/c_program.py ports/reproduce/checks.py ports/reproduce/excerpt.py ports/reproduce/literals.py \
	ports/reproduce/main.py ports/reproduce/program.py

nobase_dist_pkgdata_DATA += \
	ports/adapters/jax.expect ports/adapters/jax-jit.expect ports/adapters/jax-quick.expect \
	ports/adapters/numpy.expect \
	ports/adapters/paddle.expect ports/adapters/paddle-static.expect \
	ports/adapters/paddle-to_static.expect ports/adapters/torch.expect \
	ports/adapters/torch-compile.expect ports/adapters/array-api-dask.expect \
	ports/adapters/array-api-strict.expect ports/adapters/mlx.expect \
	ports/adapters/onnxruntime.expect ports/adapters/openvino.expect \
	ports/adapters/tinygrad.expect
