//! A timer that sends `SIGPROF` to the thread that has started it.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::rc::Rc;
use std::time::Duration;
use std::{io, mem, ptr};

use super::buffer::Buffer;
use super::interrupted::Interrupted;

thread_local! {
    /// A signal may come after its timer has gone, and then finds null here.
    static BUFFER: Cell<*const Buffer> = const { Cell::new(ptr::null()) };
}

pub(super) struct Timer {
    id: libc::timer_t,
    _buffer: Rc<Buffer>,
}

impl Timer {
    pub fn start(interval: Duration, buffer: Rc<Buffer>) -> io::Result<Timer> {
        if !BUFFER.get().is_null() {
            return Err(io::Error::other("this thread is being sampled already"));
        }
        install_handler()?;

        let mut id = ptr::null_mut();
        // SAFETY: all zeros are a valid event, and both pointers are to locals.
        check(unsafe {
            let mut event: libc::sigevent = mem::zeroed();
            event.sigev_notify = libc::SIGEV_THREAD_ID;
            event.sigev_signo = libc::SIGPROF;
            event.sigev_notify_thread_id = libc::syscall(libc::SYS_gettid) as c_int;
            libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut id)
        })?;
        BUFFER.set(Rc::as_ptr(&buffer));
        let timer = Timer {
            id,
            _buffer: buffer,
        };

        let period = libc::timespec {
            tv_sec: interval.as_secs().try_into().map_err(io::Error::other)?,
            tv_nsec: interval.subsec_nanos().into(),
        };
        let schedule = libc::itimerspec {
            it_interval: period,
            it_value: period,
        };
        // SAFETY: the timer exists, and the old schedule is not asked for.
        check(unsafe { libc::timer_settime(id, 0, &schedule, ptr::null_mut()) })?;
        Ok(timer)
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        BUFFER.set(ptr::null());
        // SAFETY: the timer exists, and is not used again.
        unsafe { libc::timer_delete(self.id) };
    }
}

/// The handler stays, since the signal would otherwise end the process if it came late.
fn install_handler() -> io::Result<()> {
    let handler = on_signal as *const () as libc::sighandler_t;
    // SAFETY: all zeros are a valid action, and `on_signal` is a handler for `SA_SIGINFO`.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        check(libc::sigaction(libc::SIGPROF, ptr::null(), &mut action))?;
        if ![libc::SIG_DFL, libc::SIG_IGN, handler].contains(&action.sa_sigaction) {
            return Err(io::Error::other("another profiler handles SIGPROF"));
        }
        action.sa_sigaction = handler;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        check(libc::sigaction(libc::SIGPROF, &action, ptr::null_mut()))
    }
}

extern "C" fn on_signal(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the system passes the interrupted context. A buffer is in `BUFFER` only while its
    // timer holds it, and its engine runs on this thread.
    unsafe {
        let registers = &(*context.cast::<libc::ucontext_t>()).uc_mcontext;
        #[cfg(target_arch = "x86_64")]
        let interrupted = Interrupted {
            address: registers.gregs[libc::REG_RIP as usize] as usize,
            stack_pointer: registers.gregs[libc::REG_RSP as usize] as usize,
            frame_pointer: registers.gregs[libc::REG_RBP as usize] as usize,
        };
        #[cfg(target_arch = "aarch64")]
        let interrupted = Interrupted {
            address: registers.pc as usize,
            stack_pointer: registers.sp as usize,
            frame_pointer: registers.regs[29] as usize,
            link_register: registers.regs[30] as usize,
        };
        if let Some(buffer) = BUFFER.get().as_ref() {
            buffer.record(interrupted);
        }
    }
}

fn check(status: c_int) -> io::Result<()> {
    if status == 0 {
        Ok(())
    } else {
        Err(io::Error::last_os_error())
    }
}

/// The CPU time that all threads of the process have used.
pub fn cpu_time() -> Option<Duration> {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: the pointer is to a local.
    check(unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) }).ok()?;
    Some(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}
