/* An unoptimized build calls the members of std::string in libstdc++, where nothing counts them,
   while an optimized one inlines them. With this setting they are compiled into the module, as
   they are anyway from C++20 on. */
#include_next <bits/c++config.h>
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1
