"""Operations whose results are judged by their bits: users' own, and those in golden/builtin/."""
