"""The search for a proof. It is untrusted: it only proposes uses of the kernel's rules."""
