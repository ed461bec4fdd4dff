# shellcheck shell=sh disable=SC2034
# The cases of the operations that the library's backends have.
PUBLIC_CASES='{abs*,apply*,astype,copysign*,gather*,index_fill*,index_select*,masked_fill*,negative*,scatter,scatter_,scatter_grad,signbit,where*}/*'
