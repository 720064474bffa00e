fn main() {
    tdc_codegen::Target::new("hooked", "../toy/Hooked.td").build();
}
