#!/bin/sh
[ "$MUTANTS" = no ] && exit 77
exec ./opconform-mutants 1/2
