package Catalog;
use strict;
use warnings;
use Manifest;

sub entry {
    my ($folder) = @_;
    my $fields = Manifest::load($folder);
    return { map { $_ => Manifest->can($_)->($fields) } qw(owner held) };
}

1;
