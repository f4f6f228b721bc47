//! Delivery, joining, input and the processes themselves.
