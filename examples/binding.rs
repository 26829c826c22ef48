//! The README's example from Rust, on threads of its own. It needs the bindings of weft.h:
//! `bindgen --no-prepend-enum-name --allowlist-function 'weft_.*' --allowlist-type 'weft_.*'
//! --allowlist-var 'WEFT_.*' weft.h -o bindings.rs`
#[allow(warnings)]
mod weft {
    include!(env!("WEFT_BINDINGS"));
}

use std::ffi::c_void;
use std::mem::{align_of, size_of, zeroed};
use std::ptr::{null, null_mut};
use weft::*;

#[repr(C)]
struct Damage {
    target: u32,
    amount: f32,
}

const THREADS: u32 = 4;
const ITEMS: u32 = 100_000;

// A fork is a plain value and a registered type is only read, so both may go to any thread.
#[derive(Clone, Copy)]
struct Job(weft_fork, *const weft_type);
unsafe impl Send for Job {}

unsafe fn collide(job: Job, begin: u32, end: u32) {
    let mut writer = weft_writer_begin(job.0, begin.into());
    for target in (begin..end).filter(|item| item % 25_000 == 0) {
        let hit = Damage {
            target,
            amount: 5.0,
        };
        let payload = &hit as *const Damage as *const c_void;
        weft_writer_publish(&mut writer, job.1, payload, size_of::<Damage>() as _);
    }
    weft_writer_end(&mut writer);
}

unsafe extern "C" fn on_damage(
    event: *const weft_event,
    _: *mut weft_writer,
    _: *mut c_void,
) -> weft_verdict {
    let hit = &*(weft_event_payload(event, null()) as *const Damage);
    println!("{} takes {}", hit.target, hit.amount);
    WEFT_HANDLED
}

fn main() {
    unsafe {
        let mut bus = null_mut();
        assert_eq!(weft_bus_create(null(), &mut bus), WEFT_OK);
        let mut damage = weft_type {
            name: b"Damage\0".as_ptr().cast(),
            size: size_of::<Damage>() as _,
            alignment: align_of::<Damage>() as _,
            ..zeroed()
        };
        weft_bus_register(bus, &mut damage, damage.size, damage.alignment);
        let desc = weft_subscription_desc {
            handler: Some(on_damage),
            ..zeroed()
        };
        weft_bus_subscribe(bus, &damage, &desc);

        let job = Job(weft_writer_fork(weft_bus_writer(bus)), &damage);
        let share = ITEMS / THREADS;
        std::thread::scope(|scope| {
            for nth in (0..THREADS).rev() {
                scope.spawn(move || collide(job, nth * share, (nth + 1) * share));
            }
        });
        assert_eq!(weft_end_frame(bus, 1.0 / 60.0).result, WEFT_OK);
        assert_eq!(weft_bus_next_delay_ns(bus), WEFT_FOREVER);
        weft_bus_destroy(bus);
    }
}
