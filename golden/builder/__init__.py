"""The one builder of calls, for covering arrays, fuzzing and workloads. Released cases come from
it, so the call for a recipe must never change."""
