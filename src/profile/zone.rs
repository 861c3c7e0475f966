//! Named stretches of work. With the `tracy` feature, each is a Tracy zone too.

#[cfg(feature = "tracy")]
use tracy_client::Client;

/// A place in the code, made by [`zone!`].
#[derive(Clone, Copy)]
pub(crate) struct Zone {
    pub name: &'static str,
    #[cfg(feature = "tracy")]
    pub location: &'static tracy_client::SpanLocation,
}

macro_rules! zone {
    ($name:literal) => {
        $crate::profile::Zone {
            name: $name,
            #[cfg(feature = "tracy")]
            location: tracy_client::span_location!($name),
        }
    };
}
pub(crate) use zone;

impl Zone {
    /// Runs `work` inside it.
    #[inline(always)]
    pub fn around<T>(self, work: impl FnOnce() -> T) -> T {
        #[cfg(feature = "tracy")]
        let _span = listener().map(|client| client.span(self.location, 0));
        work()
    }
}

/// The client, if anything will take what it is given. It would else keep all of that in memory. Tracy's `ondemand`
/// feature would see to that too, but for the host's own zones as well.
#[cfg(feature = "tracy")]
pub(crate) fn listener() -> Option<Client> {
    // Tracy's own switch for a program that waits for its profiler.
    static WAITS: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| std::env::var_os("TRACY_NO_EXIT").is_some_and(|value| value == "1"));
    Client::running().filter(|_| *WAITS || Client::is_connected())
}

/// Ends a frame of the set `jostle`, with a point on each named plot. The main frames are the host's.
macro_rules! frame {
    ($($name:literal => $value:expr),*) => {
        #[cfg(feature = "tracy")]
        if let Some(client) = $crate::profile::listener() {
            $(client.plot(tracy_client::plot_name!($name), $value as f64);)*
            client.secondary_frame_mark(tracy_client::frame_name!("jostle"));
        }
    };
}
pub(crate) use frame;
