// The plugin for GCC includes this before Catch2's version 2, which otherwise declares no listeners.
#ifndef CATCH_CONFIG_EXTERNAL_INTERFACES
#define CATCH_CONFIG_EXTERNAL_INTERFACES
#endif
