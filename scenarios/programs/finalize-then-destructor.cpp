// A crash at exit that needs no race: a static object's destructor calls into a driver that has
// already been finalized.
//
//   finalize-then-destructor [fixed=1]
#include "support.h"

namespace driver
{

// So large that glibc unmaps it when it is freed, and a native run really crashes.
struct Context {
    bool stream_in_use[1 << 20];
};

static Context *context;

static void initialize()
{
    context = new Context;
}

static void finalize()
{
    delete context;
}

static int create_stream()
{
    context->stream_in_use[0] = true;
    return 0;
}

static void destroy_stream(int stream)
{
    context->stream_in_use[stream] = false;
}

} // namespace driver

class DeviceRunner
{
  public:
    ~DeviceRunner()
    {
        release();
    }

    void prepare()
    {
        stream = driver::create_stream();
    }

    void release()
    {
        if (stream != no_stream)
            driver::destroy_stream(stream);
        stream = no_stream;
    }

  private:
    static constexpr int no_stream = -1;
    int stream = no_stream;
};

static DeviceRunner runner;

int main(int, char **argv)
{
    driver::initialize();
    runner.prepare();
    puts("1 passed");
    fflush(stdout);
    if (option_is(argv, "fixed", "1"))
        runner.release();
    driver::finalize();
}
